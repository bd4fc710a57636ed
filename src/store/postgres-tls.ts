import pg from 'pg';
import { StoreUnavailable } from './faults.js';
import { postgresPool } from './postgres.js';

/** For each mode that leaves TLS to the server, the modes to try. pg knows no such choice. */
const CHOICES: Record<string, string[]> = { prefer: ['prefer', 'disable'], allow: ['disable', 'prefer'] };
/** The SQLSTATE of a connection that no line of pg_hba.conf lets in. */
const NOT_LET_IN = '28000';

/** Returns the URL in a form with which pg uses TLS as psql would have. Of two equal parameters, pg takes the last. */
export async function settleTls(url: string): Promise<string> {
  const given = new URLSearchParams(url.split('?')[1]);
  // This is pg's own parameter, which psql does not take.
  if (given.has('ssl') && !given.has('sslmode')) return url;
  const trustsSystem = given.get('sslrootcert') === 'system';
  const base = `${url}${url.includes('?') ? '&' : '?'}uselibpqcompat=true${trustsSystem ? '&sslrootcert=' : ''}`;
  const withMode = (mode: string) => `${base}&sslmode=${mode === 'no-verify' ? 'require' : mode}`;
  if (trustsSystem) return withMode('verify-full');
  if (new pg.Client(withMode('disable')).host.startsWith('/')) return withMode('disable');
  const mode = given.get('sslmode') ?? process.env.PGSSLMODE ?? 'prefer';
  if (!Object.hasOwn(CHOICES, mode)) return withMode(mode);
  const [first, second] = CHOICES[mode].map(withMode);
  const pool = postgresPool(first);
  try {
    await pool.query('select');
    return first;
  } catch (error) {
    const { code, message } = error as pg.DatabaseError;
    if (code === NOT_LET_IN || message === 'The server does not support SSL connections') return second;
    throw new StoreUnavailable('PostgreSQL', error);
  } finally {
    await pool.end();
  }
}

import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { StoreUnavailable } from './faults.js';

export const SCHEMA = 'whospoke';

/** Three of them only listen, one for each queue. */
const MAX_CONNECTIONS = 10;
const CONNECT_MILLISECONDS = 10_000;
/** Far above any query's time. It ends the wait on a server that vanished without closing its sockets. */
const QUERY_MILLISECONDS = 30_000;
const MIGRATION_MILLISECONDS = 3_600_000;

/** SQLSTATEs: a broken connection, a server that is starting or stopping, too many clients, a demoted primary. */
const OUTAGE = /^(08|57P|53300|25006)/;

// Every bigint of ours is a time or a count, well within a double.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** One pool serves the store and BullMQ, whose SQL names no schema. `patient` is for migrations, which may take long. */
export function postgresPool(url: string, { patient = false } = {}): pg.Pool {
  const timeout = patient ? MIGRATION_MILLISECONDS : QUERY_MILLISECONDS;
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'whospoke',
    max: MAX_CONNECTIONS,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_MILLISECONDS,
    query_timeout: timeout,
    async onConnect(client) {
      // A lost connection fails its query too. Without a listener it would also end the process.
      client.on('error', () => {});
      // A node that vanishes inside a transaction must not keep the others waiting for their turn.
      await client.query(`
        set search_path to ${SCHEMA}, bullmq;
        set default_transaction_isolation to 'read committed';
        set idle_in_transaction_session_timeout to ${timeout}`);
    },
  });
  return pool.on('error', () => {});
}

/** Whether an error from pg says that the server is out of reach, and not that it refused the query. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof pg.DatabaseError) || OUTAGE.test(error.code ?? '');
}

/** Ends the pool with the database. */
export function postgresDialect(pool: pg.Pool): Dialect {
  return new PostgresDialect({ pool: { connect: () => lend(pool), end: () => pool.end() } });
}

async function lend(pool: pg.Pool): Promise<PostgresPoolClient> {
  const client = await pool.connect().catch((cause: unknown) => {
    throw new StoreUnavailable('PostgreSQL', cause);
  });
  let outage: StoreUnavailable | undefined;
  async function query(text: string, parameters: unknown[]) {
    if (outage) throw outage;
    // PostgreSQL refuses NUL. No stored text has one, so an id that does should find nothing, and not fail.
    const values = parameters.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value));
    return client.query({ text, values, types }).catch((error: unknown) => {
      if (isOutage(error)) outage = new StoreUnavailable('PostgreSQL', error);
      throw outage ?? error;
    });
  }
  // Kysely's type also has cursors, which are never asked for.
  return { query: query as never, release: () => client.release(outage) };
}

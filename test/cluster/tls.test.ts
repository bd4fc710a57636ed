import { execFileSync } from 'node:child_process';
import { chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { runSql, startPostgres } from '../../bench/cluster-servers.js';
import { settleTls } from '../../src/store/postgres-tls.js';
import { needs } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';

/** For each query string, whether the connection has TLS, or else `refused`. */
async function outcomes(url, queries) {
  const usesTls = async (query) =>
    (await runSql(await settleTls(url + query), 'select ssl from pg_stat_ssl where pid = pg_backend_pid()'))[0].ssl;
  const entries = Object.keys(queries).map(async (query) => [query, await usesTls(query).catch(() => 'refused')]);
  return Object.fromEntries(await Promise.all(entries));
}

test('a server without TLS is taken unless sslmode demands it', async () => {
  const expected = { '': false, '?sslmode=prefer': false, '?sslmode=allow': false, '?sslmode=require': 'refused' };
  expect(await outcomes(inject('servers').postgresUrl, expected)).toEqual(expected);
});

test.runIf(needs('openssl'))(
  'a server that demands TLS, with its own certificate, is taken as psql takes it',
  async () => {
    const folder = scratchFolder();
    const [key, certificate, hba] = ['key', 'certificate', 'hba'].map((name) => join(folder, name));
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=another-host'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
    writeFileSync(hba, 'hostssl all all 127.0.0.1/32 password\nhost template1 all 127.0.0.1/32 password\n');
    if (process.getuid() === 0) for (const path of [folder, key, certificate, hba]) chownSync(path, 65534, 65534);
    const postgres = await startPostgres(
      'ssl=on',
      `ssl_key_file=${key}`,
      `ssl_cert_file=${certificate}`,
      `hba_file=${hba}`,
    );
    onTestFinished(() => postgres.close());
    const expected = {
      '': true,
      '?sslmode=disable': 'refused',
      '?sslmode=allow': true,
      '?sslmode=prefer': true,
      '?sslmode=require': true,
      [`?sslmode=verify-ca&sslrootcert=${certificate}`]: true,
      [`?sslmode=verify-full&sslrootcert=${certificate}`]: 'refused',
      '?sslmode=verify-full': 'refused',
      '?sslrootcert=system': 'refused',
    };
    expect(await outcomes(postgres.url, expected)).toEqual(expected);
  },
);

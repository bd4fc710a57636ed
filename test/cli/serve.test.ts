import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../support/back-end.js';
import { cliPath, listeningUrl, runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { openSocket, samplePcm, startService } from '../support/service.js';

async function serve(args, env) {
  const child = spawn(process.execPath, [cliPath, 'serve', '--data-dir', scratchFolder(), ...args], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, url: await listeningUrl(child) };
}

test('listens on loopback, and on SIGTERM gives its clients a grace period and their results, and exits cleanly', async () => {
  const { child, url } = await serve(['--port', '0', '--shutdown-grace', '2']);
  expect(new URL(url).hostname).toBe('127.0.0.1');
  const client = await openSocket(`${url}/stream`);
  client.send(samplePcm(5));
  await client.next('segments');
  const exited = once(child, 'exit');
  child.kill('SIGTERM');
  expect(await client.next('draining')).toMatchObject({ seconds: 2 });
  client.send(samplePcm(1));
  expect(await (await openSocket(`${url}/stream`)).closed).toMatchObject({
    code: 1001,
    last: { code: 'shutting_down' },
  });
  expect(await client.closed).toMatchObject({ code: 1000, last: { final: true, duration: 6 } });
  expect(await exited).toEqual([0, null]);
});

test('exits with 1 if it could not store a finished session', async () => {
  const dataDir = scratchFolder();
  const store = await openStore(dataDir);
  await sql`create trigger refuse before insert on sessions begin select raise(abort, 'no'); end`.execute(store.db);
  await store.close();
  const { child, url } = await serve(['--port', '0', '--data-dir', dataDir]);
  await (await openSocket(`${url}/stream`)).end();
  const [exited, stderr] = [once(child, 'exit'), text(child.stderr)];
  child.kill('SIGTERM');
  expect([await exited, await stderr]).toEqual([[1, null], expect.stringMatching(/1 of the finished sessions/)]);
});

test('takes settings from variables, and flags over them', async () => {
  const env = { WHOSPOKE_PORT: '0', WHOSPOKE_MAX_SESSIONS: '1', WHOSPOKE_WORKERS: '2', WHOSPOKE_HOST: '' };
  const { url } = await serve(['--workers', '1'], env);
  const client = await openSocket(`${url}/stream`);
  expect((await fetch(`${url}/readyz`)).status).toBe(503);
  expect(await (await fetch(`${url}/metrics`)).text()).toContain('\nwhospoke_workers 1\n');
  await client.end();
});

test('names a bad setting', async () => {
  const { status, stderr } = await runCli(['serve'], { env: { WHOSPOKE_PORT: 'http' } });
  expect([status, stderr]).toEqual([1, 'error: Option port must be a whole number from 0 to 65535, not "http".\n']);
});

test('says when the port is taken, and exits', async () => {
  const { port } = new URL((await startService()).url);
  const { status, stderr } = await runCli(['serve', '--port', port, '--data-dir', scratchFolder()]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*address already in use.*\n$/)]);
});

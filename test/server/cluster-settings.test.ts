import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../../bench/server.js';
import { clusterOf } from '../../src/server/settings/cluster-settings.js';
import { resolveSettings } from '../../src/server/settings/settings.js';
import { runCli } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';

const database_url = 'postgres://ada:hunter2@127.0.0.1/db';
const bucket = { s3_url: 'http://127.0.0.1/audio/', s3_access_key_id: 'id', s3_secret_access_key: 'hunter2' };
const resolve = (settings) => clusterOf(resolveSettings(settings));

test.each([
  [{ database_url }, 'one place for audio'],
  [{ database_url, ...bucket, audio_dir: 'a' }, 'one place for audio'],
  [bucket, 'needs WHOSPOKE_DATABASE_URL'],
  [{ audio_dir: 'a' }, 'needs WHOSPOKE_DATABASE_URL'],
  [{ database_url, ...bucket, s3_access_key_id: undefined }, 'WHOSPOKE_S3_ACCESS_KEY_ID'],
  ...['s3://audio', 'http://id:hunter2@127.0.0.1/audio', 'http://127.0.0.1/audio/folder'].map((s3_url) => [
    { database_url, ...bucket, s3_url },
    "a bucket's address",
  ]),
  ...[
    'mysql://ada:hunter2@h/db',
    'host=h password=hunter2',
    ...['/', '#', '?'].flatMap((mark) => [
      `postgres://ada:hunter2${mark}x@h/db`,
      `postgres://ada:12${mark}hunter2@h/db`,
    ]),
  ].map((url) => [{ database_url: url, ...bucket }, 'must be like postgres://']),
])('wrong settings (%#) are refused with the cause, and without the password', (settings, cause) => {
  expect(() => resolve(settings)).toThrow(cause);
  expect(() => resolve(settings)).not.toThrow('hunter2');
});

test.each([
  'postgresql://ada:a%2Fb@h:5432/db?sslmode=verify-full',
  'postgres://ada@/db?host=/run/postgresql',
  'postgres:///db',
])('%s is taken', (url) => {
  expect(resolve({ database_url: url, ...bucket, s3_prefix: 'a/b' })).toMatchObject({
    databaseUrl: url,
    audio: { url: 'http://127.0.0.1/audio', prefix: 'a/b/' },
    nodeName: expect.stringMatching(/^[a-z0-9-]+$/),
  });
});

test('a worker without a cluster is refused', async () => {
  const { status, stderr } = await runCli(['worker']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: A worker needs WHOSPOKE_DATABASE_URL.*\n$/)]);
});

test("a lone server loads none of the cluster's packages", async () => {
  const folder = scratchFolder({
    'hook.mjs': `export function resolve(name, context, next) {
      if (['bullmq', 'pg', 's3mini', 'p-retry'].includes(name)) throw new Error('Refused to load ' + name);
      return next(name, context);
    }`,
    'register.mjs': `import { register } from 'node:module'; register('./hook.mjs', import.meta.url);`,
  });
  vi.stubEnv('NODE_OPTIONS', `--import ${pathToFileURL(folder)}/register.mjs`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await startServer(['--data-dir', folder, '--workers', '1']);
  onTestFinished(() => server.stop());
  expect((await caller(server.url)('POST /jobs?wait=50', clip(1))).body.status).toBe('succeeded');
  expect((await runCli(['serve', '--database-url', database_url, '--audio-dir', folder])).stderr).toContain(
    'Refused to load',
  );
});

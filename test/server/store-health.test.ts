import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { openEmbeddedStore } from '../../src/store/store.js';
import { cliPath } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';
import { startService } from '../support/service.js';

const isRoot = process.getuid?.() === 0;
const mayMount = isRoot && spawnSync('unshare', ['--mount', 'true']).status === 0;

test('a server is not ready while its audio folder is away, and recovers by itself', async () => {
  const data_dir = scratchFolder();
  const { url, metric } = await startService({ data_dir });
  const call = caller(url);
  renameSync(join(data_dir, 'audio'), join(data_dir, 'away'));
  for (const { body } of [await call('GET /readyz'), await call('POST /jobs', clip(1))]) {
    expect(body).toMatchObject({ status: 503, code: 'store_unavailable' });
  }
  expect(await metric('store_up')).toBe(0);
  renameSync(join(data_dir, 'away'), join(data_dir, 'audio'));
  expect((await call('GET /readyz')).status).toBe(200);
});

test.each(['.', 'whospoke.db', 'audio'])('a server refuses to start if it may not write to %s', async (name) => {
  const folder = scratchFolder();
  if (name !== '.') await (await openEmbeddedStore(folder)).close();
  const path = join(folder, name);
  const { mode } = statSync(path);
  chmodSync(path, mode & 0o555);
  // Root may write anywhere, unless it gives that right up.
  const asUser = isRoot ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const [program, ...args] = [...asUser, process.execPath, cliPath, 'serve', '--port', '0', '--data-dir', folder];
  const { status, stderr } = spawnSync(program, args, { encoding: 'utf8', timeout: 30_000 });
  chmodSync(path, mode);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: Cannot use the store in .*able to write.*\n$/)]);
});

test.runIf(mayMount)('on a full disk a server starts, is not ready, erases, and recovers by itself', async () => {
  const data_dir = join(scratchFolder(), 'disk');
  mkdirSync(data_dir);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'none', data_dir]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', data_dir]));
  const filler = join(data_dir, 'filler');
  const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(16 << 20), { flag: 'a' })).toThrow('ENOSPC');
  const store = await openEmbeddedStore(data_dir);
  const ids = [randomUUID(), randomUUID()];
  for (const id of ids) {
    await store.jobs.insert({ id, owner: 'local', options: resolveOptions({}) }, 9);
    await store.jobs.finish(id, { status: 'succeeded', result: { duration: 1, speakers: [], segments: [] } }, 600);
  }
  await store.close();
  fill();

  const call = caller((await startService({ data_dir })).url);
  expect((await call('GET /readyz')).body).toMatchObject({ status: 503, code: 'disk_full' });
  for (const id of ids) {
    fill();
    expect([(await call(`DELETE /jobs/${id}`)).status, (await call(`GET /jobs/${id}`)).status]).toEqual([204, 404]);
  }
  rmSync(filler);
  expect((await call('GET /readyz')).status).toBe(200);
  expect((await call('POST /jobs', clip(1))).status).toBe(202);
});

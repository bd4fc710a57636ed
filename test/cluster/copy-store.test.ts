import { randomUUID } from 'node:crypto';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { asFlags } from '../../bench/server.js';
import { copyStore } from '../../src/store/copy.js';
import { modelFile } from '../../src/store/model-files.js';
import { openEmbeddedStore } from '../../src/store/store.js';
import { audioFiles, backEnd, openStore } from '../support/back-end.js';
import { runCli } from '../support/cli.js';
import { startFileServer } from '../support/file-server.js';
import { caller, clip } from '../support/jobs.js';
import { released, releasedStore } from '../support/released-store.js';
import { scratchFolder } from '../support/scratch.js';
import { startService } from '../support/service.js';

const TABLES = 'jobs results sessions session_results models model_files voiceprints tokens webhook_secrets'.split(' ');

async function rowsOf({ db }) {
  const asHex = (_, value) => (value instanceof Uint8Array ? Buffer.from(value).toString('hex') : value);
  const plain = (row) => JSON.stringify(Object.entries(row).map(([name, value]) => [name, asHex(name, value)]));
  const rows = await Promise.all(TABLES.map((table) => db.selectFrom(table).selectAll().execute()));
  return rows.map((some) => some.map(plain).sort());
}

async function withEmbedded(folder, use) {
  const store = await openEmbeddedStore(folder);
  return use(store).finally(() => store.close());
}

test("0.1.0's store comes whole, its jobs finish, and a second copy brings nothing back", async () => {
  const [folder, dataDir] = [releasedStore(), scratchFolder()];
  const flags = asFlags({ ...(await backEnd(dataDir)), data_dir: folder });
  expect(await runCli(['copy-store', ...flags])).toEqual({
    status: 0,
    stdout: 'Copied webhook secrets: 1, tokens: 1, models: 1, voiceprints: 2, sessions: 1, jobs: 5.\n',
    stderr: '',
  });
  const source = await withEmbedded(folder, rowsOf);
  expect(source.map((rows) => rows.length)).toEqual([5, 1, 1, 1, 1, 2, 2, 1, 1]);
  const stopped = source.map((rows) => rows.map((row) => row.replace('"running"', '"queued"')));
  expect(await rowsOf(await openStore(dataDir))).toEqual(stopped);
  expect(readdirSync(join(folder, 'audio'))).toHaveLength(3);

  const { url } = await startService({ data_dir: dataDir });
  const call = caller(url);
  expect((await call(`GET /jobs/${released.running}?wait=50`)).body.result.duration).toBe(3);
  expect((await call(`GET /jobs/${released.queued}?wait=50`)).body.result.duration).toBe(200);
  expect((await caller(url, 'wstok_a')('GET /jobs')).body.jobs).toMatchObject([{ external_id: 'call\x007' }]);
  expect((await call(`GET /sessions/${released.session}`)).body.result.duration).toBe(2);
  for (const path of [`jobs/${released.queued}`, `jobs/${released.withDeletedModel}`, 'groups/team/speakers/ada']) {
    expect((await call(`DELETE /${path}`)).status).toBe(204);
  }
  expect((await runCli(['copy-store', ...flags])).stdout).not.toMatch(/[1-9]/);
  expect((await call('GET /jobs')).body.jobs).toHaveLength(3);
  expect((await call('GET /groups/team/speakers')).body.speakers).toMatchObject([{ name: 'Zoë' }]);
  expect(await audioFiles(dataDir)).toEqual([]);
});

test('edits come with their results, and names from before the upgrade can still be erased', async () => {
  const named = `replace(replace(result_json, '"id":"s001"', '"id":"s001","name":"ada"'), '"mode"', '"group":"team","mode"')`;
  const folder = releasedStore(
    ['results', 'session_results'].map((table) => `update ${table} set result_json = ${named};`).join(''),
  );
  const [job, session] = [
    { kind: 'job', id: released.succeeded },
    { kind: 'session', id: released.session },
  ];
  const to = await openStore();
  await withEmbedded(folder, async (from) => {
    await from.results.edit(job, [{ op: 'name', speaker: 's001', name: 'Zoë' }]);
    await copyStore(from, to);
  });
  const names = () =>
    Promise.all([job, session].map(async (key) => (await to.results.history(key)).result.speakers[0].name));
  expect(await names()).toEqual(['Zoë', 'ada']);
  await to.groups.erase({ owner: 'local', group: 'team' }, 'ada');
  expect(await names()).toEqual(['Zoë', undefined]);
  expect((await to.results.undo(job, 1)).speakers).toEqual([{ id: 's001', seconds: 1.4, turns: 1, longest_turn: 1.4 }]);
});

test('a copy that was cut short goes on, and what the cluster has is kept and named', async () => {
  const to = await openStore();
  const other = modelFile('mine', Buffer.from('other'));
  const voiceprint = { direction: Float32Array.of(1), seconds: 1 };
  await to.models.put('local', other, { kind: 'tuned', card: {} });
  await to.groups.enrol({ owner: 'local', group: 'team' }, { name: 'bob', voiceprint }, other);
  const secret = await to.webhookSecret('local');
  await to.jobs.insert({ id: randomUUID(), owner: 'local', options: {}, idempotency: { key: 'k' } }, 9);
  await to.audio.put(released.running, Readable.from([Buffer.from('half')]));

  const { counts, conflicts } = await withEmbedded(releasedStore(), (from) => copyStore(from, to));
  expect(counts).toMatchObject({ webhook_secrets: 0, models: 0, voiceprints: 0, jobs: 5 });
  const causes = ['webhook secret', 'model mine', 'Zoë', 'ada', 'Idempotency-Key'];
  expect(conflicts).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect([await to.webhookSecret('local'), (await to.models.info('local', 'mine')).sha256]).toEqual([
    secret,
    other.sha256,
  ]);
  expect((await to.jobs.find(released.succeeded)).job.result.duration).toBe(2);
  expect(await to.audio.withFile(released.running, async (path) => statSync(path).size)).toBe(44 + 3 * 32000);
  const another = to.jobs.insert({ id: randomUUID(), owner: 'local', options: {} }, 4);
  await expect(another).rejects.toMatchObject({ code: 'queue_full' });
});

test('a folder with no store in it is refused', async () => {
  const { status, stderr } = await runCli(['copy-store', ...asFlags(await backEnd())]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('holds no store')]);
});

test("the store's own audio folder is refused as the cluster's, under any name", async () => {
  const folder = releasedStore();
  const audio_dir = join(scratchFolder(), 'shared');
  symlinkSync(join(folder, 'audio'), audio_dir);
  const sizes = () => readdirSync(audio_dir).map((name) => statSync(join(audio_dir, name)).size);
  const before = sizes();
  const { database_url } = await backEnd();
  const { status, stderr } = await runCli(['copy-store', ...asFlags({ database_url, audio_dir, data_dir: folder })]);
  expect(sizes()).toEqual(before);
  expect([status, stderr]).toEqual([1, expect.stringContaining('own audio folder')]);
});

test("a job's several files, and the address that it has yet to download, come with it", async () => {
  const { origin } = await startFileServer((response) => response.end(clip(2)));
  const [dataDir, ids] = [scratchFolder(), [randomUUID(), randomUUID()]];
  const to = await openStore(dataDir);
  await withEmbedded(scratchFolder(), async (from) => {
    const audio = [ids[0], randomUUID()];
    for (const id of audio) await from.audio.put(id, Readable.from([clip(1)]));
    await from.jobs.insert({ id: ids[0], owner: 'local', options: { channel_names: ['a', 'b'] }, audio }, 9);
    await from.jobs.insert({ id: ids[1], owner: 'local', options: {}, urls: [origin] }, 9);
    await copyStore(from, to);
  });
  const call = caller((await startService({ data_dir: dataDir, url_allowed_addresses: '127.0.0.1' })).url);
  const jobs = await Promise.all(ids.map((id) => call(`GET /jobs/${id}?wait=50`)));
  expect(jobs.map(({ body }) => body.result.duration)).toEqual([1, 2]);
});

import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, renameSync, utimesSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { asFlags } from '../../bench/server.js';
import { resolveOptions } from '../../src/protocol/options.js';
import { audioFiles, backEnd, bareBucket, openStore } from '../support/back-end.js';
import { runCli } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { ended, hangingFfmpeg } from '../support/processes.js';
import { scratchFolder } from '../support/scratch.js';
import { samplePcm, startService, startWorker } from '../support/service.js';

/** Two API nodes and a worker, started together on an empty database. */
async function startCluster(more = {}) {
  const settings = { ...(await backEnd()), api_keys: 'ada:key', ...more };
  const startApi = async (node_name) => {
    const node = await startService({ ...settings, node_name }, { withWorker: false });
    return { ...node, call: caller(node.url, 'key') };
  };
  const [a, b, worker] = await Promise.all([startApi('a'), startApi('b'), startWorker(settings)]);
  return { a, b, worker, settings };
}

test('what one node makes, another answers for', async () => {
  const { a, b, worker } = await startCluster();
  const { token } = (await a.call('POST /tokens?group=team')).body;
  const model = (await a.call('GET /models/tuned/file')).bytes;
  expect((await a.call('PUT /models/mine', model)).status).toBe(201);
  expect((await b.call('PUT /groups/team/speakers/Zoë?model=mine', clip(20))).status).toBe(201);
  const post = ({ url }) => caller(url, token)('POST /jobs?group=team', clip(20), { 'idempotency-key': 'k' });
  const [first, second] = await Promise.all([post(a), post(b)]);
  expect([first.status, second.body.id]).toEqual([202, first.body.id]);
  const { result } = (await b.call(`GET /jobs/${first.body.id}?wait=50`)).body;
  expect(result.speakers.map(({ name }) => name)).toContain('Zoë');

  const ask = caller(worker.url);
  const statuses = ['healthz', 'readyz', 'metrics'].map(async (path) => (await ask(`GET /${path}`)).status);
  expect(await Promise.all(statuses)).toEqual([200, 200, 401]);
  const { body: metrics } = await caller(worker.url, 'key')('GET /metrics');
  expect(metrics).toMatch(/^whospoke_jobs_finished_total{status="succeeded"} 1$[\s\S]*^whospoke_store_up 1$/m);
  expect((await caller(worker.url, 'key')('GET /jobs')).body.detail).toMatch(/This is a worker/);
});

test.each([1, 2, 3])('eight nodes can start at once on an empty database (%i)', async () => {
  const dataDir = scratchFolder();
  await backEnd(dataDir);
  const stores = await Promise.all(Array.from({ length: 8 }, () => openStore(dataDir)));
  expect(await stores[0].db.selectFrom('cluster').selectAll().execute()).toHaveLength(1);
});

test('every node lists a live session, and answers for it once it is finished', async () => {
  const { a, b } = await startCluster();
  const open = async (node, name) => {
    const client = await node.open(`external_id=${name}`, { headers: { authorization: 'Bearer key' } });
    return { client, id: (await client.next('ready')).session };
  };
  const [here, there, erased] = [await open(a, 'here'), await open(b, 'there'), await open(a, 'erased')];
  const listed = async (query) => (await b.call(`GET /sessions?${query}`)).body;
  const ids = async (query) => (await listed(query)).sessions.map(({ id }) => id);
  await expect.poll(() => ids('status=live'), { timeout: 10_000 }).toEqual([erased.id, there.id, here.id]);
  expect(await ids(`limit=1&cursor=${(await listed('limit=2')).next_cursor}`)).toEqual([here.id]);
  expect((await listed('external_id=here')).sessions).toEqual(
    (await a.call('GET /sessions?external_id=here')).body.sessions,
  );
  expect((await b.call(`GET /sessions/${here.id}`)).body.detail).toMatch(/only its own node has it, and this is b/);
  await a.call(`DELETE /sessions/${erased.id}`);
  here.client.send(samplePcm(3));
  await here.client.end();
  await expect.poll(() => ids('status=finished'), { timeout: 10_000 }).toEqual([here.id]);
  expect(await ids('')).toEqual([there.id, here.id]);
  expect((await b.call(`GET /sessions/${here.id}`)).body.result.duration).toBe(3);
});

test('a node that is stopping gives its calls an hour, and stops as soon as they end', async () => {
  const { a } = await startCluster();
  const client = await a.open('', { headers: { authorization: 'Bearer key' } });
  const { session } = await client.next('ready');
  const drained = a.app.drain();
  expect(await client.next('draining')).toMatchObject({ seconds: 3600 });
  await Promise.all([client.end(), drained]);
  expect((await a.call(`GET /sessions/${session}`)).body).toMatchObject({ status: 'finished', outcome: 'completed' });
});

test('a job that was recorded and never queued runs all the same, from a shared folder', async () => {
  const audio_dir = scratchFolder();
  const { a, settings } = await startCluster({ audio_dir, s3_url: undefined, worker_timeout: 1 });
  const store = await openStore(settings.data_dir, settings);
  const id = randomUUID();
  await store.audio.put(id, Readable.from([clip(2)]));
  await store.jobs.insert({ id, owner: 'ada', options: resolveOptions({}, { batch: true }) }, 9);
  expect((await a.call(`GET /jobs/${id}?wait=50`)).body.result.duration).toBe(2);
  await expect.poll(() => readdirSync(audio_dir)).toEqual(['whospoke-cluster', 'whospoke-receipts']);
});

test('a cluster sweeps by itself its own audio that has had no job for over a day, and says so', async () => {
  const [abandoned, slow, foreign] = [randomUUID(), randomUUID(), randomUUID()];
  const audio_dir = scratchFolder({ [foreign]: 'x' });
  const settings = { ...(await backEnd()), audio_dir, s3_url: undefined, log_level: 'info' };
  const store = await openStore(settings.data_dir, settings);
  for (const id of [abandoned, slow]) await store.audio.put(id, Readable.from([Buffer.from('x')]));
  for (const name of readdirSync(audio_dir, { recursive: true })) {
    utimesSync(join(audio_dir, name), 0, Date.now() / 1000 - 3600 * (name.endsWith(slow) ? 24 : 26));
  }
  const logs = [];
  const { app } = await startWorker(settings, logs);
  const swept = () => logs.filter(({ msg }) => msg === 'audio swept');
  await expect.poll(swept, { timeout: 10_000 }).toMatchObject([{ audio: abandoned }]);
  await app.close();
  expect(readdirSync(audio_dir).sort()).toEqual([slow, foreign, 'whospoke-cluster', 'whospoke-receipts'].sort());
});

test("a sweep spares other programs' objects and uploads, another cluster's audio, and audio without a receipt", async () => {
  const { data_dir, s3_prefix } = await backEnd();
  const store = await openStore(data_dir);
  const neighbour = await openStore(scratchFolder(), { s3_prefix: `${s3_prefix}/inner` });
  const [foreign, uploading, released, theirs] = Array.from({ length: 4 }, () => randomUUID());
  const bucket = bareBucket();
  for (const id of [foreign, released]) await bucket.putObject(`${s3_prefix}/${id}`, id);
  const uploadId = await bucket.getMultipartUploadId(`${s3_prefix}/${uploading}`);
  await store.jobs.insert({ id: released, owner: 'ada', options: resolveOptions({}) }, 9);
  for (const { audio } of [store, neighbour]) await audio.put(theirs, Readable.from([Buffer.from('x')]));
  await store.sweepAudio(Infinity);
  expect((await audioFiles(data_dir)).sort()).toEqual([foreign, released].sort());
  expect(JSON.stringify(await bucket.listMultipartUploads('/', '', 'GET', { prefix: s3_prefix }))).toContain(uploadId);
  expect(String(await neighbour.audio.withFile(theirs, readFile))).toBe('x');
  expect(String(await store.audio.withFile(released, readFile))).toBe(released);
  await store.audio.remove(released);
  expect(await audioFiles(data_dir)).toEqual([foreign]);
});

test('a shared folder that is not mounted is an outage, and not the loss of its audio', async () => {
  const [audio_dir, aside] = [scratchFolder(), scratchFolder()];
  const store = await openStore(scratchFolder(), { audio_dir, s3_url: undefined });
  const id = randomUUID();
  await store.audio.put(id, Readable.from([Buffer.from('x')]));
  const move = (from, to) => {
    for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
  };
  move(audio_dir, aside);
  await expect(store.audio.withFile(id, readFile)).rejects.toMatchObject({ name: 'StoreUnavailable' });
  await expect(store.check()).rejects.toMatchObject({ name: 'StoreUnavailable' });
  move(aside, audio_dir);
  await store.check();
  expect(String(await store.audio.withFile(id, readFile))).toBe('x');
  await expect(store.audio.withFile(randomUUID(), readFile)).rejects.toMatchObject({ code: 'not_found' });
});

test('a worker that stops hands its job back at once, in its old place, and leaves no copy', async () => {
  const runs = hangingFfmpeg();
  const { a, worker, settings } = await startCluster({ worker_timeout: 3600 });
  const { id } = (await a.call('POST /jobs', 'ID3 and then something for ffmpeg')).body;
  const { ffmpeg } = await runs.next();
  const next = (await a.call('POST /jobs', clip(1))).body;
  expect(readdirSync(join(settings.data_dir, 'downloads'))).toEqual([]);
  await worker.app.close();
  await ended(ffmpeg);
  expect((await a.call(`GET /jobs/${id}`)).body.status).toBe('queued');
  await startWorker(settings);
  await runs.next();
  expect((await a.call(`GET /jobs/${next.id}`)).body.status).toBe('queued');
});

test('the parts of an upload whose node died are swept with it, and not before', async () => {
  const settings = await backEnd();
  const store = await openStore(settings.data_dir);
  await new Promise((died) => {
    async function* neverEnding() {
      yield randomBytes(6 << 20);
      await new Promise(died);
    }
    void store.audio.put(randomUUID(), neverEnding());
  });
  const bucket = bareBucket();
  const uploads = async () =>
    JSON.stringify(await bucket.listMultipartUploads('/', '', 'GET', { prefix: `${settings.s3_prefix}/` }));
  await store.sweepAudio(Date.now() - 60_000);
  expect(await uploads()).toContain('"UploadId"');
  await store.sweepAudio(Date.now() + 60_000);
  expect(await uploads()).not.toContain('"UploadId"');
  expect(await audioFiles(settings.data_dir)).toEqual([]);
});

test('a node with the wrong place, database or password is refused, in words that hold no secret', async () => {
  const [settings, other] = [await backEnd(), await backEnd()];
  await openStore(settings.data_dir);
  const withPassword = settings.database_url.replace(/:\w+@/, ':hunter2@');
  for (const [change, cause] of [
    [{ s3_prefix: 'elsewhere' }, /not the one that this database's other nodes use/],
    [{ database_url: other.database_url }, /belongs to a cluster with another database/],
    [{ s3_secret_access_key: 'hunter2' }, /S3.*SignatureDoesNotMatch/],
  ]) {
    await expect(startWorker({ ...settings, ...change })).rejects.toThrow(cause);
  }
  expect(await runCli(['serve', ...asFlags({ ...settings, database_url: withPassword })])).toEqual({
    status: 1,
    stdout: '',
    stderr: 'error: Cannot join the cluster. PostgreSQL: password authentication failed for user "whospoke"\n',
  });
});

import { randomBytes, randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { modelFile } from '../../src/store/model-files.js';
import { inCluster, openStore } from '../support/back-end.js';
import { scratchFolder } from '../support/scratch.js';

const newJob = (owner = 'ada') => ({ id: randomUUID(), owner, options: resolveOptions({}) });
const card = { kind: 'tuned', card: {} };
const speaker = (name) => ({ name, voiceprint: { direction: Float32Array.of(0.6, -0.8), seconds: 1.25 } });

/** Makes `count` calls at once, through two nodes where there can be two. */
async function rivals() {
  const folder = scratchFolder();
  const first = await openStore(folder);
  const stores = [first, inCluster ? await openStore(folder) : first];
  async function race(count, call) {
    const answers = await Promise.allSettled(Array.from({ length: count }, (_, i) => call(stores[i % 2], i)));
    return answers.map(({ value, reason }) => (reason ? (reason.code ?? reason) : value));
  }
  return { store: first, race };
}

test("a job finishes once, and an owner's full queue is nobody else's", async () => {
  const { jobs } = await openStore();
  const { id } = await jobs.insert(newJob(), 1);
  await expect(jobs.insert(newJob(), 1)).rejects.toMatchObject({ code: 'queue_full' });
  await jobs.insert(newJob('bob'), 1);
  expect(await jobs.finish(id, { status: 'canceled' }, 10)).toMatchObject({ status: 'canceled' });
  expect(await jobs.finish(id, { status: 'failed', error: { code: 'x', message: 'x' } }, 10)).toBeUndefined();
  expect(await jobs.requeue(id, [])).toBe(false);
  expect(await jobs.waiting()).toEqual({ count: 1, oldestAt: expect.closeTo(Date.now(), -5) });
  await jobs.insert(newJob(), 1);
  await expect(jobs.insert(newJob(), 1)).rejects.toMatchObject({ code: 'queue_full' });
});

test('rivals keep to the limit of the queue, share one idempotent job, and finish it once', async () => {
  const { race } = await rivals();
  const limited = await race(16, ({ jobs }) => jobs.insert(newJob('bob'), 3));
  expect(limited.filter((answer) => answer === 'queue_full')).toHaveLength(13);
  const idempotency = { key: 'k', fingerprint: 'f' };
  const ids = await race(16, async ({ jobs }) => (await jobs.insert({ ...newJob(), idempotency }, 99)).id);
  expect(new Set(ids).size).toBe(1);
  const ends = await race(16, ({ jobs }, i) =>
    jobs.finish(ids[0], { status: 'succeeded', result: { duration: i } }, 9),
  );
  expect(ends.filter(Boolean)).toMatchObject([{ status: 'succeeded' }]);
  expect(new Set(await race(16, (store) => store.webhookSecret('ada'))).size).toBe(1);
});

test('rivals pin a group to one model', async () => {
  const { store, race } = await rivals();
  const models = ['a', 'b'].map((id) => modelFile(id, randomBytes(8)));
  const key = { owner: 'ada', group: 'team' };
  const answers = await race(16, ({ groups }, i) => groups.enrol(key, speaker(`n${i}`), models[i % 2]));
  expect(answers.filter((answer) => answer === 'group_model')).toHaveLength(8);
  expect((await store.groups.open(key)).known.map(({ voiceprint }) => voiceprint)).toEqual(
    Array(8).fill(speaker('').voiceprint),
  );
});

test('a model file is there for whoever names it, and goes with the last of them', async () => {
  const { store, race } = await rivals();
  const file = modelFile('mine', randomBytes(8));
  const answers = await race(12, async ({ models, jobs }, i) => {
    for (let round = 0; round < 8; round++) {
      if (i % 3 === 0) {
        await models.put(`o${i}`, file, card);
        await models.remove(`o${i}`, 'mine');
      } else {
        const { id } = await jobs.insert({ ...newJob(`o${i}`), options: { model: 'mine' }, model: file }, 9);
        await (i % 3 === 1 ? jobs.erase(id) : jobs.finish(id, { status: 'canceled' }, 9));
      }
    }
  });
  expect(answers).toEqual(Array(12).fill(undefined));
  expect(await store.db.selectFrom('model_files').selectAll().execute()).toEqual([]);
});

test('names are in the order of their bytes, whatever the language of the database', async () => {
  const { groups, models } = await openStore();
  const key = { owner: 'ada', group: 'team' };
  const file = modelFile('m', randomBytes(8));
  for (const name of ['Émile', 'ada', 'Zoë', '_x']) await groups.enrol(key, speaker(name), file);
  expect((await groups.list(key)).map(({ name }) => name)).toEqual(['Zoë', '_x', 'ada', 'Émile']);
  for (const id of ['a_b', 'a-c', 'a1']) await models.put('ada', { ...file, id }, card);
  expect((await models.list('ada')).slice(-3).map(({ id }) => id)).toEqual(['a-c', 'a1', 'a_b']);
});

test('an id with NUL in it finds nothing', async () => {
  const { jobs, sessions, models } = await openStore();
  const found = [await jobs.find('a\0b'), await sessions.find('\0'), await models.info('ada', 'a\0')];
  expect(found).toEqual([undefined, undefined, undefined]);
});

test('progress never falls, and a late report leaves a waiting job alone', async () => {
  const { jobs } = await openStore();
  const { id } = await jobs.insert(newJob(), 1);
  await jobs.start(id);
  for (const progress of [0.5, 0.25]) await jobs.recordProgress(id, progress);
  expect((await jobs.find(id)).job.progress).toBe(0.5);
  await jobs.requeue(id, []);
  await jobs.recordProgress(id, 0.75);
  expect((await jobs.find(id)).job).toMatchObject({ status: 'queued', progress: 0 });
});

test('a finished session may be written twice, and a late note does not bring it to life', async () => {
  const { sessions } = await openStore();
  const [now, later] = [0, 60_000].map((wait) => new Date(Date.now() + wait).toISOString());
  const info = { options: {}, id: 'a', status: 'finished', created_at: now, finished_at: now, expires_at: later };
  const session = { opener: { owner: 'ada' }, info, resultJson: '{}' };
  for (const _ of [1, 2]) await sessions.write([session]);
  await sessions.write([{ ...session, info: { ...info, status: 'live' } }]);
  expect(await sessions.find('a')).toEqual(session);
});

test.each([1, 5 << 20, (10 << 20) + 1])('a recording of %i bytes comes back whole', async (size) => {
  const { audio } = await openStore();
  const [id, bytes] = [randomUUID(), randomBytes(size)];
  await audio.put(id, Readable.from([bytes.subarray(0, 70_001), bytes.subarray(70_001)]));
  expect((await audio.withFile(id, readFile)).equals(bytes)).toBe(true);
  for (const _ of [1, 2]) await audio.remove(id);
  expect(await audio.list()).toEqual([]);
});

test('a sweep takes the audio of finished jobs and abandoned uploads, and spares an upload under way', async () => {
  const store = await openStore();
  const [waiting, finished, unrecorded] = [newJob(), newJob(), newJob()];
  for (const { id } of [waiting, finished, unrecorded]) await store.audio.put(id, Readable.from([Buffer.from('x')]));
  for (const job of [waiting, finished]) await store.jobs.insert(job, 10);
  await store.jobs.finish(finished.id, { status: 'canceled' }, 10);
  const [uploading, bytes] = [randomUUID(), randomBytes(6 << 20)];
  async function* sweptHalfway() {
    yield bytes;
    await store.sweepAudio(Date.now() - 60_000);
    yield bytes;
  }
  await store.audio.put(uploading, sweptHalfway());
  const held = async () => (await store.audio.list()).map(({ id }) => id).sort();
  expect(await held()).toEqual([waiting.id, unrecorded.id, uploading].sort());
  expect((await store.audio.withFile(uploading, readFile)).length).toBe(12 << 20);
  await store.sweepAudio(Date.now() + 60_000);
  expect(await held()).toEqual([waiting.id]);
});

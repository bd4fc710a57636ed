import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { dot } from '../../src/kernels/matrix.js';
import { InferencePool } from '../../src/pretrained/pool.js';
import { sampleTurns } from '../support/sample.js';
import { scratchFolder } from '../support/scratch.js';
import { sampleAudio, tinySpeakerModel } from '../support/tiny-speaker-model.js';

const speech = sampleAudio(2, 4);

/** These tests only embed, so any network can stand where the segmentation model would. */
function openPool(speakerModel = tinySpeakerModel(), size = 1) {
  const [segmentation, speaker] = [tinySpeakerModel(), speakerModel].map((bytes) => ({
    id: 'tiny',
    path: join(scratchFolder({ 'm.onnx': bytes }), 'm.onnx'),
    sha256: createHash('sha256').update(bytes).digest('hex'),
  }));
  const pool = new InferencePool({ segmentation, speaker }, size, true);
  onTestFinished(() => pool.close());
  const embed = (samples = speech, caller: object = pool) => pool.run(caller, { network: 'speaker', samples });
  return { pool, embed, path: speaker.path };
}

test("the tiny model's embeddings have length 1, and are alike only for turns of the same voice", async () => {
  const { embed } = openPool();
  const turns = sampleTurns.filter(({ start, end }) => end - start > 1.5);
  const embeddings = await Promise.all(turns.map(({ start, end }) => embed(sampleAudio(start, end))));
  const alike = embeddings.map((one) => embeddings.map((other) => dot(one, other) > 0.4));
  expect(alike).toEqual(turns.map((one) => turns.map((other) => one.speaker === other.speaker)));
  for (const embedding of [...embeddings, await embed(new Float32Array(4800))])
    expect(dot(embedding, embedding)).toBeCloseTo(1, 5);
});

test("the makers' own exports work, with the scale of samples that each maker uses", async () => {
  const withSilence = speech.slice().fill(0, 0, 8000);
  const [plain, scaled, threeD, weSpeaker] = await Promise.all(
    [
      {},
      { metadata: { framework: 'wespeaker', normalize_samples: '0' } },
      { metadata: {}, names: ['feature', 'embedding'] },
      { metadata: {}, names: ['feats', 'embs'] },
    ].map((options) => openPool(tinySpeakerModel(options)).embed(withSilence)),
  );
  expect([threeD, weSpeaker]).toEqual([plain, scaled]);
  expect(scaled).not.toEqual(plain);
});

test.each([
  ['ONNX Runtime cannot load it', Buffer.from('version https://git-lfs.github.com/spec/v1\n')],
  ['neither its metadata nor the names', tinySpeakerModel({ metadata: {} })],
  ['it was made with nemo', tinySpeakerModel({ metadata: { framework: 'nemo' } })],
  ['it takes audio at 8000 Hz', tinySpeakerModel({ metadata: { framework: 'wespeaker', sample_rate: '8000' } })],
  ['its input has the shape [N, 200, 80]', tinySpeakerModel({ shape: ['N', 200, 80] })],
])('a file is refused because %s', async (reason, bytes) => {
  const error = await openPool(bytes)
    .embed()
    .catch((error) => error);
  expect(error).toMatchObject({ code: 'invalid_speaker_model', message: expect.stringContaining(`because ${reason}`) });
  expect(error.message).toContain('WHOSPOKE_SPEAKER_MODEL');
});

test('weights that are no longer those of their id are refused until they are put back', async () => {
  const { embed, path } = openPool();
  const original = readFileSync(path);
  writeFileSync(path, tinySpeakerModel({ names: ['y', 'z'] }));
  await expect(embed()).rejects.toMatchObject({ code: 'model_changed' });
  writeFileSync(path, original);
  expect(await embed()).toHaveLength(3);
});

test('a long request arrives whole, even if a preloaded module has opened standard input', async () => {
  const long = sampleAudio(0, 10);
  const plain = await openPool().embed(long);
  vi.stubEnv('NODE_OPTIONS', '--import=data:text/javascript,process.stdin');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { embed } = openPool();
  expect([await embed(long), await embed(long)]).toEqual([plain, plain]);
});

test('callers take turns, and one who leaves or closes the pool is answered with an error', async () => {
  const { pool, embed } = openPool();
  const callers = { a: {}, b: {}, c: {} };
  let order = '';
  const requests = [...'aaaabbcc'].map((name) => embed(speech, callers[name]).then(() => (order += name)));
  pool.dismiss(callers.c);
  const outcomes = await Promise.allSettled(requests);
  expect(order).toBe('aababa');
  expect(outcomes.slice(-2).map(({ status }) => status)).toEqual(['rejected', 'rejected']);

  const unanswered = Promise.allSettled([embed(), embed()]);
  await pool.close();
  expect((await unanswered).map(({ reason }) => reason.message)).toEqual(
    Array(2).fill(expect.stringMatching(/closed/)),
  );
  await expect(embed()).rejects.toThrow(/closed/);
});

test('requests that can wait go last, and are no part of the load', async () => {
  const { pool } = openPool();
  const order = [];
  const ask = (name, canWait) =>
    pool.run(pool, { network: 'speaker', samples: speech, canWait }).then(() => order.push(name));
  await ask('warm', true);
  expect([pool.sampleLoad(), pool.cpuMilliseconds > 0]).toEqual([0, true]);
  await Promise.all([ask('a', true), ask('b', true), ask('c', false), ask('d', false)]);
  expect(order).toEqual(['warm', 'a', 'c', 'd', 'b']);
  expect(pool.sampleLoad()).toSatisfy((load) => load > 0 && load < 1);
});

const childList = `/proc/${process.pid}/task/${process.pid}/children`;

describe.runIf(process.env.CI || existsSync(childList))('its processes', () => {
  const children = () => (readFileSync(childList, 'utf8').match(/\d+/g) ?? []).map(Number);

  test('start as needed, with a low priority and no telemetry, and end with the pool', async () => {
    const { pool, embed } = openPool(undefined, 2);
    const first = await embed();
    await embed();
    expect(children()).toHaveLength(1);
    expect(await Promise.all([embed(), embed(), embed()])).toEqual([first, first, first]);
    expect(children()).toHaveLength(2);
    for (const pid of children()) {
      expect(getPriority(pid)).toBeGreaterThanOrEqual(10);
      expect(readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes('ORT_DISABLE_TELEMETRY=1')).toBe(true);
    }
    await pool.close();
    expect(children()).toEqual([]);
  });

  test('outlive the signal that starts a shutdown, and are replaced if they are killed', async () => {
    const { embed } = openPool();
    const first = await embed();
    const [pid] = children();
    process.kill(pid, 'SIGTERM');
    await embed();
    expect(children()).toEqual([pid]);
    process.kill(pid, 'SIGKILL');
    expect(await embed()).toEqual(first);
  });
});

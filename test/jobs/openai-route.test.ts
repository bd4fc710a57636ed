import { readdirSync, readFileSync } from 'node:fs';
import OpenAI, { toFile } from 'openai';
import { expect, test } from 'vitest';
import { parseRttm } from '../../src/timeline/rttm.js';
import { caller, clip } from '../support/jobs.js';
import { refusal, startRecogniser } from '../support/recogniser.js';
import { samplePath, samplePcm, sampleWav, startService } from '../support/service.js';
import { chunk, formatChunk, riff } from '../support/wav.js';

const KEY = 'a-key-of-sufficient-length';
const dataUrl = (bytes) => `data:audio/wav;base64,${bytes.toString('base64')}`;

async function start(answer?, settings = {}) {
  const { asr_url, requests } = await startRecogniser(answer);
  const { url, dataDir, logs } = await startService({ asr_url, api_keys: KEY, ...settings });
  const create = async (params = {}, { apiKey = KEY, audio = clip(10), ...options } = {}) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }).audio.transcriptions.create(
      { file: await toFile(audio, 'call.wav'), model: 'gpt-4o-transcribe-diarize', ...params },
      options,
    );
  const jobs = async () => (await caller(url, KEY)('GET /jobs')).body.jobs;
  const recordings = () => readdirSync(dataDir, { recursive: true }).filter((name) => /[0-9a-f-]{36}$/.test(name));
  const kept = async () => [...(await jobs()), ...recordings()];
  return { create, requests, logs, jobs, kept };
}

test("the SDK gets diarized_json in OpenAI's shape, and nothing is kept", async () => {
  const { create, kept } = await start();
  const answer = await create({ response_format: 'diarized_json', chunking_strategy: 'auto' }, { audio: sampleWav });
  const { segments, duration } = answer;
  expect(answer).toEqual({
    task: 'transcribe',
    duration: expect.closeTo(samplePcm().length / 32000, 2),
    text: segments.map(({ text }) => text).join(' '),
    segments,
    usage: { type: 'duration', seconds: Math.ceil(duration) },
  });
  const [start_, end, text] = [expect.any(Number), expect.any(Number), expect.stringMatching(/^w0 w1/)];
  expect(segments[0]).toEqual({ type: 'transcript.text.segment', id: 'seg_0', start: start_, end, text, speaker: 'A' });
  expect([...new Set(segments.map(({ speaker }) => speaker))].slice(0, 2)).toEqual(['A', 'B']);
  expect(await kept()).toEqual([]);
});

test.each([undefined, 'team'])('references name their speakers, and reach no log (group: %s)', async (group) => {
  const { create, kept, logs } = await start();
  const [turns] = parseRttm(readFileSync(samplePath.replace(/wav$/, 'rttm'), 'utf8'), 'sample').values();
  const { start: from, end } = turns.find(({ speaker, start, end }) => speaker !== turns[0].speaker && end - start > 3);
  const pcm = samplePcm(end).subarray(2 * Math.round(16000 * from));
  const { segments } = await create(
    {
      response_format: 'diarized_json',
      chunking_strategy: { type: 'server_vad', threshold: 0.5 },
      group,
      known_speaker_names: ['A'],
      known_speaker_references: [dataUrl(riff([formatChunk(), chunk('data', pcm)]))],
    },
    { audio: sampleWav },
  );
  expect(segments[0].speaker).toBe('B');
  expect(segments.find((segment) => segment.end > (from + end) / 2).speaker).toBe('A');
  expect(await kept()).toEqual([]);
  expect(JSON.stringify(logs)).not.toContain('direction');
});

test('the other formats, the hints and our own options work', async () => {
  const { create, requests } = await start();
  const { text, ...rest } = await create({ languages: ['de'], prompt: 'Hallo.', keywords: ['a', 'b'], temperature: 0 });
  expect([text, rest]).toEqual([
    expect.stringMatching(/^w0 w1 w2 w3\. /),
    { usage: { type: 'duration', seconds: 10 } },
  ]);
  const sent = ['model', 'language', 'prompt', 'temperature'].map((name) => requests[0].form.get(name));
  expect(sent).toEqual(['whisper-1', 'de', 'Hallo. a, b', '0']);
  expect(await create({ response_format: 'text' })).toBe(`${text}\n`);
  expect(await create({ response_format: 'srt' })).toMatch(/^1\n00:00:\S+ --> \S+\nw0 w1/);
  expect(await create({ response_format: 'vtt' })).toMatch(/^WEBVTT\n\n00:00:\S+ --> \S+\nw0 w1/);
  const both = { response_format: 'verbose_json', timestamp_granularities: ['word', 'segment'], speakers: 1 };
  const { language, words, segments } = await create(both);
  expect([language, words.map(({ word }) => word).join(' ')]).toEqual(['english', text]);
  expect(new Set([...words, ...segments].map(({ speaker }) => speaker))).toEqual(new Set(['A']));
});

test('a stream gives deltas, segments and the whole text', async () => {
  const { create, kept } = await start();
  const whole = await create({ response_format: 'diarized_json' });
  const events = [];
  for await (const event of await create({ response_format: 'diarized_json', stream: true })) events.push(event);
  expect(events.filter(({ type }) => type === 'transcript.text.segment')).toEqual(whole.segments);
  expect(events.map(({ delta = '' }) => delta).join('')).toBe(whole.text);
  expect(events.at(-1)).toEqual({ type: 'transcript.text.done', text: whole.text });
  expect(await kept()).toEqual([]);
});

test("refusals are the SDK's own errors, and leave nothing", async () => {
  const { create, kept } = await start(undefined, { max_upload_bytes: 400_000 });
  const named = (...references) => ({ known_speaker_names: ['Ada'], known_speaker_references: references });
  const silence = riff([formatChunk(), chunk('data', Buffer.alloc(96_000))]);
  for (const [params, options, expected] of [
    [{}, { apiKey: 'wrong' }, { status: 401, code: 'invalid_api_key', type: 'invalid_request_error', param: null }],
    [{ response_format: 'xml' }, {}, { status: 400, param: 'response_format' }],
    [{ include: ['logprobs'] }, {}, { status: 400, param: 'include' }],
    [{ colour: 'red' }, {}, { status: 400, param: 'colour' }],
    [{ wait: 5 }, {}, { status: 400, param: 'wait' }],
    [named(), {}, { status: 400, param: 'known_speaker_names' }],
    [{ ...named(dataUrl(clip(5))), preset: 'paper' }, {}, { status: 400, param: 'known_speaker_references' }],
    [named('ada.wav'), {}, { status: 400, param: 'known_speaker_references' }],
    [named(dataUrl(silence)), {}, { status: 400, param: 'known_speaker_references', code: 'too_little_speech' }],
    [named(dataUrl(Buffer.alloc(3_100_000))), {}, { status: 400, code: 'invalid_request' }],
    [{}, { audio: clip(15) }, { status: 413, code: 'too_large' }],
    [{}, { audio: Buffer.from('#EXTM3U\n') }, { status: 400, code: 'invalid_audio' }],
    [{}, { headers: { 'user-agent': 'whospoke/1' } }, { status: 400, code: 'invalid_request' }],
  ]) {
    expect(await create(params, options).catch((error) => error)).toMatchObject(expected);
  }
  expect(await kept()).toEqual([]);
});

test("a recogniser's fault is an error, in a stream too", async () => {
  const { create, kept } = await start(() => refusal(500));
  const expected = { code: 'recogniser_unavailable', type: 'server_error' };
  await expect(create()).rejects.toMatchObject({ status: 503, ...expected });
  await expect((await create({ stream: true }))[Symbol.asyncIterator]().next()).rejects.toMatchObject(expected);
  expect(await kept()).toEqual([]);
});

test("it waits in the jobs' queue, and a client that leaves takes its job with it", async () => {
  const { create, requests, jobs, kept } = await start(() => new Promise(() => {}), { max_queued_jobs: 1 });
  const leave = new AbortController();
  const send = () => create({ prompt: 'Private' }, { signal: leave.signal }).catch((error) => error);
  void send();
  await expect.poll(() => requests.length, { timeout: 30_000 }).toBe(1);
  expect(JSON.stringify(await jobs())).not.toContain('Private');
  expect(await Promise.race([send(), send()])).toMatchObject({ status: 429, code: 'queue_full' });
  leave.abort();
  await expect.poll(kept, { timeout: 30_000 }).toEqual([]);
});

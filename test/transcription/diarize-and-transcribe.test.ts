import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diarizeFile } from '../../src/index.js';
import { utterancesOf } from '../../src/timeline/join/utterances.js';
import { runCli } from '../support/cli.js';
import { clip } from '../support/jobs.js';
import { refusal, startRecogniser, transcriptOf } from '../support/recogniser.js';
import { scratchFolder } from '../support/scratch.js';
import { samplePath, samplePcm } from '../support/service.js';
import { chunk, formatChunk, riff, wavFile } from '../support/wav.js';

const KEY = 'sk-secret-0123456789';
const wordsOf = (result) => result.utterances.flatMap(({ words }) => words);

function saved(bytes, name = 'call.wav', folder = scratchFolder()) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

test('the words come with the same speakers as without them, and can be joined again', async () => {
  const { requests, asr_url } = await startRecogniser();
  const settings = { asr_url, asr_key: KEY, asr_model: 'mine' };
  const result = await diarizeFile(samplePath, { transcribe: true, language: 'pt-BR' }, settings);
  const plain = await diarizeFile(samplePath);
  expect(result.segments).toEqual(plain.segments);
  expect(plain).not.toHaveProperty('utterances');
  expect(new Set(result.utterances.map(({ speaker }) => speaker))).toEqual(new Set(plain.speakers.map(({ id }) => id)));
  const [{ url, headers, form, wav }, ...more] = requests;
  expect(` ${result.utterances.map(({ text }) => text).join(' ')}`).toBe(transcriptOf(wav).text);
  expect([url, headers.authorization, more]).toEqual(['/v1/audio/transcriptions', `Bearer ${KEY}`, []]);
  expect(['model', 'language'].map((name) => form.get(name))).toEqual(['mine', 'pt']);
  expect(result).toMatchObject({ language: 'english', produced_by: { options: { transcribe: true } } });
  const stored = JSON.parse(JSON.stringify(result));
  expect(utterancesOf(wordsOf(stored), stored)).toEqual(result.utterances);
});

test('a long recording goes in pieces without its silences, and the words keep their times', async () => {
  const { requests, asr_url } = await startRecogniser();
  const audio = Buffer.concat([samplePcm(15), Buffer.alloc(100 * 32000), samplePcm(15)]);
  const path = saved(riff([formatChunk(), chunk('data', audio)]));
  const result = await diarizeFile(path, { transcribe: true }, { asr_url, asr_piece_seconds: 10 });
  const seconds = requests.map(({ wav }) => (wav.length - 44) / 32000);
  expect(Math.max(...seconds)).toBeLessThanOrEqual(10);
  expect(seconds.reduce((sum, each) => sum + each)).toBeLessThan(33);
  const starts = wordsOf(result).map(({ start }) => start);
  expect(starts).toEqual(starts.toSorted((a, b) => a - b));
  expect(starts.filter((start) => start > 15 && start < 114.7)).toEqual([]);
  expect(starts.filter((start) => start > 115).length).toBeGreaterThan(30);
  expect(result.utterances.map(({ text }) => text).join(' ')).toMatch(/^(w\d+\.?( |$))+$/);
});

test('split channels are transcribed apart, and without their echo', async () => {
  const { requests, asr_url } = await startRecogniser();
  const pcm = samplePcm(40);
  const samples = new Float32Array(pcm.length);
  for (let at = 0; at < pcm.length / 2; at++) {
    const own = at < 20 * 16000 ? 0 : 1;
    samples[2 * at + own] = pcm.readInt16LE(2 * at) / 32768;
    samples[2 * at + 1 - own] = 0.25 * samples[2 * at + own];
  }
  const options = { transcribe: true, channel_names: 'agent,customer' };
  const result = await diarizeFile(saved(wavFile(samples, { channels: 2 })), options, { asr_url });
  expect(requests).toHaveLength(2);
  const words = wordsOf(result);
  const echoes = words.filter(({ start, channel }) => channel !== (start < 19.9 ? 0 : 1));
  expect(echoes.length / words.length).toBeLessThan(0.1);
  for (const { speaker, words } of result.utterances) {
    expect(result.speakers.find(({ id }) => id === speaker).channel).toBe(words[0].channel);
  }
});

test('silence needs no request', async () => {
  const { requests, asr_url } = await startRecogniser();
  const result = await diarizeFile(saved(wavFile(new Float32Array(80_000))), { transcribe: true }, { asr_url });
  expect([result.utterances, requests]).toEqual([[], []]);
});

test('a recogniser that refuses to time words is asked for segments', async () => {
  const { asr_url } = await startRecogniser(({ form, wav }) =>
    form.getAll('timestamp_granularities[]').includes('word') ? refusal(400) : { ...transcriptOf(wav), words: null },
  );
  const result = await diarizeFile(saved(clip(10)), { transcribe: true }, { asr_url });
  expect(wordsOf(result).length).toBeGreaterThan(20);
  expect(result.warnings).toMatchObject([{ code: 'estimated_word_times' }]);
});

test.each([
  ['is busy', () => refusal(429)],
  ['hangs', () => new Promise(() => {})],
  ['hangs up', ({ outgoing }) => new Promise(() => outgoing.destroy())],
])('a recogniser that %s once is asked again', async (_, fault) => {
  const { asr_url } = await startRecogniser((request, index) => (index ? transcriptOf(request.wav) : fault(request)));
  const result = await diarizeFile(saved(clip(5)), { transcribe: true }, { asr_url, asr_timeout: 2 });
  expect(wordsOf(result).length).toBeGreaterThan(5);
});

test.each([
  [() => refusal(500, `Bad ${KEY}`), 'recogniser_unavailable', /500 \(Bad \[key\]\)/, 4],
  [() => refusal(401, 'Wrong key sk-secr***789'), 'recogniser_failed', /401\. Check WHOSPOKE_ASR_KEY/, 1],
  [() => refusal(413), 'recogniser_failed', /WHOSPOKE_ASR_PIECE_SECONDS/, 1],
  [() => ({ text: 'Hello' }), 'no_timestamps', /without usable times/, 1],
])('a lasting fault is an error that holds the speakers and not the key: %#', async (fault, code, message, tries) => {
  const { requests, asr_url } = await startRecogniser(fault);
  const error = await diarizeFile(saved(clip(10)), { transcribe: true }, { asr_url, asr_key: KEY }).catch((e) => e);
  expect([error.code, error.message, requests.length]).toEqual([code, expect.stringMatching(message), tries]);
  expect(error.result.segments.length).toBeGreaterThan(0);
  expect(JSON.stringify([error, error.stack])).not.toContain('sk-secr');
});

test.each([
  { asr_url: `ftp://${KEY}` },
  { asr_url: `http://me:${KEY}@127.0.0.1/v1` },
  { asr_url: 'http://127.0.0.1/v1', asr_key: `${KEY}\n${KEY}` },
])('a bad setting is refused without repeating it: %#', async (settings) => {
  const error = await diarizeFile(samplePath, { transcribe: true }, settings).catch((e) => e);
  expect([error.code, error.message.includes(KEY)]).toEqual(['invalid_option', false]);
});

test('the variables name the recogniser, and their key goes to no other', async () => {
  const [first, second] = [await startRecogniser(), await startRecogniser()];
  vi.stubEnv('WHOSPOKE_ASR_URL', `${first.asr_url}/`).stubEnv('WHOSPOKE_ASR_KEY', KEY);
  onTestFinished(() => void vi.unstubAllEnvs());
  await diarizeFile(saved(clip(3)), { transcribe: true });
  await diarizeFile(saved(clip(3)), { transcribe: true }, { asr_url: second.asr_url });
  expect([first, second].map(({ requests }) => requests[0].headers.authorization)).toEqual([
    `Bearer ${KEY}`,
    undefined,
  ]);
});

test('a signal stops the wait for the recogniser', async () => {
  const stop = new AbortController();
  const { asr_url } = await startRecogniser(() => new Promise(() => stop.abort(new Error('Enough'))));
  const work = diarizeFile(saved(clip(3)), { transcribe: true }, { asr_url, signal: stop.signal });
  await expect(work).rejects.toThrow('Enough');
});

test('a file that cannot be read gives its own error', async () => {
  const { asr_url } = await startRecogniser();
  await expect(diarizeFile(saved(''), { transcribe: true }, { asr_url })).rejects.toThrow('is empty');
});

test('the command writes subtitles with words, and keeps apart a result that lacks them', async () => {
  const { asr_url } = await startRecogniser(({ wav }) => (wav.length > 6 * 32000 ? transcriptOf(wav) : refusal(403)));
  const [folder, out] = [scratchFolder(), scratchFolder()];
  const [long] = [saved(clip(10), 'long.wav', folder), saved(clip(4), 'short.wav', folder)];
  const env = { WHOSPOKE_ASR_URL: asr_url };
  const one = await runCli(['diarize', long, '--transcribe', '--format', 'srt'], { env });
  expect([one.status, one.stdout]).toEqual([0, expect.stringContaining('s001: w0 w1 w2 w3.')]);
  const both = await runCli(['diarize', folder, '--transcribe', '--out', out], { env });
  expect([both.status, both.stderr]).toEqual([1, expect.stringMatching(/short\.wav.*403/)]);
  expect(readdirSync(out).sort()).toEqual(['long.json', 'short.no-words.json']);
  const unset = await runCli(['diarize', long, '--transcribe'], { env: { WHOSPOKE_ASR_URL: '' } });
  expect([unset.status, unset.stderr]).toEqual([1, expect.stringContaining('Set WHOSPOKE_ASR_URL')]);
});

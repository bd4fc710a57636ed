import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scanAudio } from '../../src/audio/participant-files.js';
import { createDiarizer, diarizeFile, loadNetworks } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { microphone, spansOf } from '../support/participants.js';
import { modelDir, pretrainedSettings } from '../support/pretrained.js';
import { startRecogniser } from '../support/recogniser.js';
import { made, saved } from '../support/recordings.js';
import { scratchFolder } from '../support/scratch.js';
import { wavFile } from '../support/wav.js';

const SPANS = [
  ['ada', 1, 7],
  ['bo', 8, 14],
];
const inOneRoom = () => [saved('ada.wav', microphone('ada', 14, 0.2)), saved('bo.wav', microphone('bo', 15, 0.2))];

test('files of any rate, channels and length keep their times, and the longest gives the end', async () => {
  const shapes = [
    [44100, 2, 3],
    [8000, 1, 1.5],
    [16000, 1, 0],
    [96000, 3, 2],
  ];
  const files = shapes.map(([rate, channels, seconds]) => {
    const step = Float32Array.from({ length: rate * channels * seconds }, (_, at) => (at < rate * channels ? 0 : 0.5));
    return { path: saved('a.wav', wavFile(step, { rate, channels })) };
  });
  const all = [];
  for await (const { samples } of scanAudio(files, {})) all.push(...samples);
  expect(all).toHaveLength(3 * 16000 * shapes.length);
  const loud = (channel) => all.filter((_, at) => at % shapes.length === channel).map((sample) => sample > 0.25);
  const spans = [0, 1, 3].map(loud).map((own) => [own.indexOf(true), own.lastIndexOf(true)]);
  expect(spans.map((span) => span.map((at) => Math.round(at / 16)))).toEqual([
    [1000, 3000],
    [1000, 1500],
    [1000, 2000],
  ]);
  expect(loud(2)).not.toContain(true);
});

test('too many files or channels, and none, are refused', async () => {
  const wide = saved('wide.wav', wavFile(new Float32Array(1600), { channels: 16 }));
  await expect(diarizeFile(Array(3).fill(wide))).rejects.toThrow('more than 32 channels');
  await expect(diarizeFile(Array(17).fill(wide))).rejects.toThrow('at most 16');
  await expect(diarizeFile([])).rejects.toThrow('empty');
});

test.runIf(needs('ffmpeg'))('each format gives a named speaker, whose bleed is left out', async () => {
  const [ada, bo] = inOneRoom();
  const files = [
    made('audioada11234567890.m4a', '-ar 32000', `-i ${ada}`),
    made('bo.flac', '-ar 44100 -ac 2', `-i ${bo}`),
  ];
  expect(spansOf(await diarizeFile(files))).toEqual(SPANS);
});

test("transcribe gives each person's words once", async () => {
  const { asr_url } = await startRecogniser();
  const { speakers, utterances } = await diarizeFile(inOneRoom(), { transcribe: true }, { asr_url });
  expect(spansOf({ speakers, segments: utterances })).toEqual(SPANS);
});

test('createDiarizer refuses transcribe, since it gives no words', () => {
  for (const batch of [false, true])
    expect(() => createDiarizer({ transcribe: true }, {}, { batch })).toThrow('Option transcribe');
});

test.runIf(modelDir)('preset=accurate takes them', async () => {
  const networks = await loadNetworks({ ...pretrainedSettings(), threads: 1 });
  onTestFinished(() => networks.close());
  expect(spansOf(await diarizeFile(inOneRoom(), { preset: 'accurate' }, { networks }))).toEqual(SPANS);
});

describe('diarize --participants', () => {
  const zoom = () =>
    scratchFolder({
      'standup/audio1234567890.wav': microphone('ada', 15, 1),
      'standup/Audio Record/audioada11234567890.wav': microphone('ada', 8),
      'standup/Audio Record/audiobo21234567890.wav': microphone('bo', 15),
    });

  test('makes one result of files', async () => {
    const { stdout } = await runCli(['diarize', '--participants', ...inOneRoom(), '--channel-names', 'host,guest']);
    expect(spansOf(JSON.parse(stdout))).toEqual([
      ['host', 1, 7],
      ['guest', 8, 14],
    ]);
  });

  test("names the result of Zoom's folder after the meeting, and does not take the mix for a person", async () => {
    const cwd = zoom();
    await runCli(['diarize', '--participants', 'standup/Audio Record', '--out', 'out'], { cwd });
    expect(spansOf(JSON.parse(readFileSync(join(cwd, 'out/standup.json'), 'utf8')))).toEqual(SPANS);
    const whole = await runCli(['diarize', '--participants', 'standup'], { cwd });
    expect(whole).toMatchObject({ status: 1, stderr: expect.stringContaining(join('standup', 'Audio Record')) });
  });
});

import { expect, test } from 'vitest';
import { Backlog } from '../../src/audio/backlog.js';
import { Deltas } from '../../src/features/deltas.js';
import { EnergyDetector } from '../../src/features/energy-detector.js';
import { MFCC_WIDTH, Mfcc } from '../../src/features/mfcc.js';
import { filterBank, GainNormaliser, MEL_BANDS } from '../../src/features/spectrogram.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { largestDifference, noise, sum } from '../support/signals.js';

function plainMfcc(frame, { sampleRate, preEmphasis, bands, lowHertz, highHertz }, size) {
  const mean = sum(frame.length, (n) => frame[n]) / frame.length;
  const x = Array.from(frame, (value) => value - mean);
  const shaped = x.map(
    (value, n) =>
      (value - preEmphasis * x[Math.max(0, n - 1)]) * (0.54 - 0.46 * Math.cos((2 * Math.PI * n) / (x.length - 1))),
  );
  const power = Array.from({ length: size / 2 }, (_, k) =>
    sum(2, (part) => sum(x.length, (n) => shaped[n] * (part ? Math.sin : Math.cos)((2 * Math.PI * k * n) / size)) ** 2),
  );
  const mel = (hertz) => Math.log(1 + hertz / 700);
  const edge = (i) => 700 * (Math.exp(mel(lowHertz) + (i * (mel(highHertz) - mel(lowHertz))) / (bands + 1)) - 1);
  const logs = Array.from({ length: bands }, (_, b) =>
    Math.log(
      sum(size / 2, (k) => {
        const hertz = (k * sampleRate) / size;
        return (
          power[k] *
          Math.max(
            0,
            Math.min((hertz - edge(b)) / (edge(b + 1) - edge(b)), (edge(b + 2) - hertz) / (edge(b + 2) - edge(b + 1))),
          )
        );
      }),
    ),
  );
  const cepstra = Array.from(
    { length: 12 },
    (_, c) => Math.sqrt(2 / bands) * sum(bands, (b) => logs[b] * Math.cos((Math.PI * (c + 1) * (b + 0.5)) / bands)),
  );
  return [...cepstra, 10 * Math.log10(sum(x.length, (n) => x[n] ** 2) / x.length)];
}

test.each([
  [16000, 0.025, 512],
  [8000, 0.02, 256],
])('MFCCs at %i Hz follow the plain formula', (sampleRate, frameSeconds, size) => {
  const settings = { sampleRate, frameSeconds, preEmphasis: 0.97, bands: 22, lowHertz: 60, highHertz: sampleRate / 2 };
  const samples = noise(0.08 * sampleRate).map((value) => 0.1 * value + 0.2);
  const backlog = new Backlog();
  backlog.append(samples);
  const rows = withTemporaries(() => new Mfcc(settings).analyse(backlog).slice());
  const [hop, length] = [sampleRate / 100, frameSeconds * sampleRate];
  const frames = Math.floor((samples.length - length) / hop) + 1;
  const expected = Array.from({ length: frames }, (_, f) =>
    plainMfcc(samples.subarray(f * hop, f * hop + length), settings, size),
  );
  expect(rows.length).toBe(frames * MFCC_WIDTH);
  expect(largestDifference(rows, expected.flat())).toBeLessThan(1e-3);
  expect(backlog.length).toBe(samples.length - frames * hop);
});

test('the gain normaliser gives log powers against the peak of the telephone band', () => {
  const width = MEL_BANDS + 1;
  const powers = noise(5 * width).map((value) => Math.exp(12 * value));
  const inBand = (band) => filterBank.edgesHertz[band + 1] > 250 && filterBank.edgesHertz[band + 1] <= 3400;
  let [level, peak] = [0, 0];
  const expected = [0, 1, 2, 3, 4].flatMap((frame) => {
    const row = Array.from(powers.subarray(frame * width, frame * width + MEL_BANDS));
    level += 0.15 * (sum(MEL_BANDS, (band) => (inBand(band) ? row[band] : 0)) - level);
    peak = Math.max(level, peak * 10 ** -0.0005);
    return row.map((power) => Math.log(1e4 * (power / peak + 10 ** -7.5)));
  });
  const rows = withTemporaries(() => new GainNormaliser().push(powers).slice());
  expect(rows).toHaveLength(expected.length);
  expect(largestDifference(rows, expected)).toBeLessThan(1e-5);
});

test('deltas give the slope of a ramp, with the end frames repeated', () => {
  const deltas = new Deltas(1, 1);
  const rows = [...deltas.push(Float32Array.of(0, 10, 20)), ...deltas.push(Float32Array.of(30, 40, 50), true)];
  expect(rows).toEqual([0, 5, 10, 8, 20, 10, 30, 10, 40, 8, 50, 5]);
});

test.each([0, -40])('the energy detector finds the same sound at %i dB', (gain) => {
  const detector = new EnergyDetector();
  const heard = [-60, -59, -20, -40, -58, -140, -59].map((decibels) => detector.isLoud(decibels + gain));
  expect(heard).toEqual([false, false, true, true, false, false, false]);
});

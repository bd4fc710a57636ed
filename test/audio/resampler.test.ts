import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Resampler } from '../../src/audio/resampler.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { largestDifference, noise, sine } from '../support/signals.js';

const pushed = (resampler, samples) => withTemporaries(() => resampler.push(samples).slice());

const conversions = [
  [8000, 16000],
  [11025, 16000],
  [16000, 8000],
  [44100, 16000],
  [44101, 16000],
  [48000, 8000],
  [96000, 16000],
];

test.each(conversions)('a tone keeps its size and timing from %i to %i Hz', (from, to) => {
  const output = pushed(new Resampler(from, to), sine(3000, from, 0.2));
  expect(output.length).toBeGreaterThan(0.196 * to);
  expect(largestDifference(output.subarray(100), sine(3000, to, 0.2).subarray(100, output.length))).toBeLessThan(0.003);
});

test.each(conversions.filter(([from, to]) => from > to))(
  'from %i to %i Hz, a tone that would alias is 60 dB down',
  (from, to) => {
    const output = pushed(new Resampler(from, to), sine(0.51 * to, from, 0.2));
    expect(Math.max(...output.subarray(100).map(Math.abs))).toBeLessThan(0.001);
  },
);

test('a DC offset passes with no click at the start', () => {
  const output = pushed(new Resampler(44100, 16000), new Float32Array(2000).fill(0.3));
  expect(
    largestDifference(
      output,
      output.map(() => 0.3),
    ),
  ).toBeLessThan(1e-6);
});

test('how the input is cut changes nothing', () => {
  const input = noise(3000);
  fc.assert(
    fc.property(
      fc.oneof(fc.constantFrom(8000, 44100, 48000), fc.integer({ min: 8000, max: 96000 })),
      fc.integer({ min: 1, max: 700 }),
      (rate, size) => {
        const resampler = new Resampler(rate, 16000);
        const pieces = [];
        for (let at = 0; at < input.length; at += size)
          pieces.push(...pushed(resampler, input.subarray(at, at + size)));
        expect(largestDifference(pieces, pushed(new Resampler(rate, 16000), input))).toBe(0);
      },
    ),
    { numRuns: 30 },
  );
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KALDI_BANDS, kaldiFeatures } from '../../src/pretrained/kaldi-features.js';
import { largestDifference, noise } from '../support/signals.js';

/** A rising tone over a little noise, and then digital silence, in which the scale decides the floor. */
const chirp = Float32Array.from({ length: 8000 }, (_, n) =>
  n < 6000 ? 0.3 * Math.sin(n * n * 2e-4) + (((n * n * 7919) % 1009) / 1009 - 0.5) * 0.01 : 0,
);
// biome-ignore format: each is a frame and a band
const places = [[0, 0], [0, 79], [10, 30], [25, 5], [37, 60], [49, 40]];

test.each([
  [1, [10.319, 1.796, 2.453, -0.725, 3.419, -8.044]],
  [32768, [14.893, 6.371, 7.028, 3.882, 7.994, -24.263]],
])('at a scale of %d, the features are those that kaldi-native-fbank gives', (scale, expected) => {
  const features = kaldiFeatures(chirp, scale);
  const found = places.map(([frame, band]) => features[frame * KALDI_BANDS + band]);
  expect(largestDifference(found, expected)).toBeLessThan(0.005);
});

test('any length gives a finite row for each 10 ms, to the nearest', () => {
  fc.assert(
    fc.property(fc.integer({ min: 4800, max: 8000 }), (length) => {
      const features = kaldiFeatures(noise(length), 1);
      expect(features.length).toBe(Math.floor((length + 80) / 160) * KALDI_BANDS);
      expect(features.every(Number.isFinite)).toBe(true);
    }),
    { numRuns: 30 },
  );
});

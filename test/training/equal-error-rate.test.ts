import fc from 'fast-check';
import { expect, test } from 'vitest';
import { equalErrorRate } from '../../src/training/tuned/equal-error-rate.js';

test.each([
  [[3, 4], [1, 2], 0],
  [[1, 2], [3, 4], 1],
  [[2, 5, 6, 7], [0, 1, 1, 3], 0.25],
])('scores %j against %j as %f', (same, different, rate) => {
  expect(equalErrorRate(same, different)).toBe(rate);
});

test('is the least that any threshold makes the larger of the two errors', () => {
  const scores = fc.array(fc.integer({ min: 0, max: 20 }), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(scores, scores, (same, different) => {
      const errors = Array.from({ length: 22 }, (_, threshold) =>
        Math.max(
          same.filter((score) => score < threshold).length / same.length,
          different.filter((score) => score >= threshold).length / different.length,
        ),
      );
      expect(equalErrorRate(same, different)).toBeCloseTo(Math.min(...errors), 9);
    }),
    { seed: 1 },
  );
});

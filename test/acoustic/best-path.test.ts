import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestPath } from '../../src/acoustic/best-path.js';
import { noise, sum } from '../support/signals.js';

test('no path scores higher than the best path', () => {
  fc.assert(
    fc.property(fc.nat(), fc.nat(6), fc.integer({ min: -1, max: 2 }), (seed, steps, before) => {
      const [scores, costs] = [noise(3 * steps, seed), noise(steps, seed + 1).map(Math.abs)];
      const total = (path) =>
        sum(steps, (t) => scores[3 * t + path[t]] - (path[t] === (path[t - 1] ?? before) ? 0 : costs[t]));
      const all = Array.from({ length: 3 ** steps }, (_, code) =>
        Array.from({ length: steps }, (_, t) => Math.floor(code / 3 ** t) % 3),
      );
      expect(total(bestPath(scores.slice(), 3, costs, before))).toBeCloseTo(Math.max(...all.map(total)), 4);
    }),
  );
});

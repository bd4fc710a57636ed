import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matrixOf, multiply, transposed } from '../../src/kernels/matrix.js';
import { multiplyQuantised, pack } from '../../src/kernels/quantised.js';
import { resident, temporary, withTemporaries } from '../../src/kernels/runtime.js';
import { largestDifference, noise } from '../support/signals.js';
import { scoped } from '../support/temporaries.js';

test(
  'a quantised product is the exact one to about 12 bits, for any shape, scale and transposition',
  scoped(() => {
    const size = (max) => fc.integer({ min: 2, max });
    fc.assert(
      fc.property(
        size(140),
        size(700),
        size(40),
        fc.boolean(),
        fc.boolean(),
        fc.constantFrom(1e-6, 1, 1e4),
        (rows, depth, columns, flipA, flipB, scale) => {
          const inner = flipA ? depth : 8 * Math.ceil(depth / 8);
          const make = (height, width, flip, values) =>
            flip ? transposed(matrixOf(values, height)) : matrixOf(values, width);
          const a = make(rows, inner, flipA, noise(rows * inner, 1, scale));
          const b = make(inner, columns, flipB, noise(inner * columns, 2));
          expect(largestDifference(multiplyQuantised(a, pack(b)), multiply(a, b))).toBeLessThan(
            1e-3 * scale * Math.sqrt(inner),
          );
        },
      ),
      { numRuns: 60 },
    );
  }),
);

test(
  'the largest sums do not overflow',
  scoped(() => {
    const ones = new Float32Array(2048).fill(1);
    expect(multiplyQuantised(matrixOf(ones, 2048), pack(matrixOf(ones, 1)))[0]).toBeCloseTo(2048, 2);
  }),
);

test('temporaries start at zero, and their room is given back', () => {
  const offset = withTemporaries(() => temporary(100).fill(7).byteOffset);
  withTemporaries(() => {
    const again = temporary(100);
    expect([again.byteOffset, Math.max(...again)]).toEqual([offset, 0]);
  });
});

test('there are no temporaries outside a scope, even after one that failed', () => {
  expect(() => withTemporaries(() => temporary(2 ** 30))).toThrow('memory is full');
  expect(() => temporary(1)).toThrow('only inside withTemporaries');
});

test('resident weights stay right when many models displace one another', () => {
  const models = [1, 2, 3].map((value) => new Int32Array(1_500_000).fill(value));
  expect([...models, ...models].map((weights) => resident(weights).at(-1))).toEqual([1, 2, 3, 1, 2, 3]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logarithm, matrixOf, multiply, transposed } from '../../src/kernels/matrix.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { largestDifference, noise, sum } from '../support/signals.js';

test('multiply adds the plain product, for any shape and either side transposed', () => {
  const size = (max) => fc.integer({ min: 1, max });
  fc.assert(
    fc.property(size(9), size(600), size(40), fc.boolean(), fc.boolean(), (rows, inner, columns, flipA, flipB) => {
      const make = (height, width, flip, seed) =>
        flip && height > 0
          ? transposed(matrixOf(noise(height * width, seed), height))
          : matrixOf(noise(height * width, seed), width);
      const [a, b] = [make(rows, inner, flipA, 1), make(inner, columns, flipB, 2)];
      const at = (m, row, column) => m.values[row * m.rowStride + column * m.columnStride];
      const start = noise(rows * columns, 3);
      const expected = start.map(
        (value, i) => value + sum(inner, (k) => at(a, Math.floor(i / columns), k) * at(b, k, i % columns)),
      );
      expect(largestDifference(multiply(a, b, start), expected)).toBeLessThan(1e-4);
    }),
  );
});

test('shapes that do not fit are refused', () => {
  expect(() => withTemporaries(() => multiply(matrixOf(noise(6), 3), matrixOf(noise(4), 2)))).toThrow(
    'Cannot multiply 2×3 by 2×2',
  );
});

test('logarithm is ln max(x, floor)', () => {
  const values = noise(1001, 1, 40).map(Math.exp);
  const expected = values.map((value) => Math.log(Math.max(value, 1e-9)));
  expect(largestDifference(logarithm(values, 1e-9), expected)).toBeLessThan(1e-5);
});

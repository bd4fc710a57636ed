import { expect, test } from 'vitest';
import { kernels } from '../../src/kernels/bindings.js';
import { fftTables } from '../../src/kernels/fft.js';
import { largestDifference, noise, sum } from '../support/signals.js';

test.each([4, 8, 16, 32, 256, 512])('each lane of a transform of size %i is its Fourier sum', (size) => {
  const { twiddles, order } = fftTables(size);
  const count = size / 2;
  const input = noise(8 * count);
  const expected = input.map((_, at) =>
    sum(count, (n) => {
      const [real, imaginary] = [input[8 * n + (at % 4)], input[8 * n + 4 + (at % 4)]];
      const angle = (-2 * Math.PI * n * (at >> 3)) / count;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      return at % 8 < 4 ? real * cos - imaginary * sin : real * sin + imaginary * cos;
    }),
  );
  const points = input.map((_, at) => input[8 * order[at >> 3] + (at % 8)]);
  kernels.transform(points, twiddles, size);
  expect(largestDifference(points, expected)).toBeLessThan(2e-5);
});

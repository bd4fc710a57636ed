import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporary, withTemporaries } from '../../src/kernels/runtime.js';
import { blend, decodeIntegers, deinterleave, peakOf, scatter } from '../../src/kernels/samples.js';
import { largestDifference, noise } from '../support/signals.js';
import { scoped } from '../support/temporaries.js';

/** Every remainder of a vector, and more than one piece. */
const lengths = fc.oneof(fc.nat(20), fc.integer({ min: 16_380, max: 40_000 }));
const check = (property) => fc.assert(property, { numRuns: 40 });

test('integers of each width decode as they read, and nothing is written past them', () => {
  check(
    fc.property(lengths, fc.constantFrom(2, 3, 4), (length, width) => {
      const bytes = Buffer.from(Uint8Array.from(noise(length * width + 1), (x) => x * 1e6)).subarray(1);
      const expected = Float32Array.from(
        { length },
        (_, i) => bytes.readIntLE(i * width, width) / 2 ** (8 * width - 1),
      );
      withTemporaries(() => {
        const samples = temporary(length + 4);
        decodeIntegers(samples.subarray(0, length), bytes, width);
        expect(largestDifference(samples, Float32Array.of(...expected, 0, 0, 0, 0))).toBe(0);
      });
    }),
  );
});

test('the peak is found at any place, and NaN beats every number', () => {
  check(
    fc.property(lengths, fc.nat(), fc.constantFrom(-7, 7, -Infinity, Number.NaN), (length, place, value) => {
      const values = noise(length + 1);
      values[place % values.length] = value;
      expect(peakOf(values)).toBe(Math.abs(value));
    }),
  );
});

test(
  'channels are taken apart',
  scoped(() => {
    check(
      fc.property(fc.nat(20), fc.integer({ min: 1, max: 16 }), (frames, channels) => {
        const samples = noise(frames * channels);
        expect(deinterleave(samples, channels)).toEqual(
          Array.from({ length: channels }, (_, channel) => samples.filter((_, at) => at % channels === channel)),
        );
      }),
    );
  }),
);

test('a blend leaves the array after its own alone', () => {
  withTemporaries(() => {
    const [x, y] = deinterleave(Float32Array.of(1, 10, 2, 20, 3, 30, 4, 40, 5, 50), 2);
    blend(2, x, -1, y);
    expect([...x, ...y]).toEqual([-8, -16, -24, -32, -40, 10, 20, 30, 40, 50]);
  });
});

test(
  'scatter is about the means',
  scoped(() => {
    const [x, y] = [Float32Array.of(101, 102, 103, 106), Float32Array.of(-4, -6, -8, -6)];
    expect(scatter(x, y)).toEqual({ xx: 14, xy: -4, yy: 8 });
  }),
);

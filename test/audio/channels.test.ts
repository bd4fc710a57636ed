import { expect, it } from 'vitest';
import { MixDown } from '../../src/audio/channels.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { added, interleaved, joined, noise, RATE } from '../support/calls.js';

function mix(...channels) {
  const [mixDown, samples] = [new MixDown(channels.length, RATE), interleaved(...channels)];
  const block = 800 * channels.length;
  return joined(
    ...Array.from({ length: samples.length / block }, (_, i) =>
      withTemporaries(() => mixDown.push(samples.subarray(i * block, (i + 1) * block)).slice()),
    ),
  );
}

const [a, b] = [noise(1, 1, 1), noise(1, 2, 1)];
const times = (samples, gain, offset = 0) => samples.map((x) => gain * x + offset);
const farthest = (x, y) => Math.max(...x.map((value, i) => Math.abs(value - y[i])));

it.each([
  ['unrelated channels', [a, b], times(added(a, b), 0.5)],
  ['opposite channels', [a, times(a, -1)], a],
  ['opposite channels with one DC offset', [times(a, 1, 0.4), times(a, -1, 0.4)], a],
  ['a silent channel and two opposite ones', [times(a, 0), a, times(a, -1)], times(a, 2 / 3)],
])('mixes %s', (_name, channels, expected) => {
  expect(farthest(mix(...channels), expected)).toBeLessThan(1e-6);
});

it('follows a change of polarity', () => {
  const long = noise(12, 3, 1);
  const mixed = mix(
    long,
    long.map((x, i) => (i < RATE ? -x : x)),
  );
  expect(farthest(mixed.subarray(-RATE), long.subarray(-RATE))).toBe(0);
});

import { expect, it } from 'vitest';
import { SAMPLE_RATE } from '../../src/features/spectrogram.js';
import { dot } from '../../src/kernels/matrix.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { withEffort } from '../../src/training/tuned/effort.js';
import { sum } from '../support/signals.js';

const PITCH = 100;
const FORMANT = 1500;

/** A second of pulses through one resonance. */
const vowel = new Float32Array(SAMPLE_RATE);
for (let i = 2; i < vowel.length; i++) {
  const ringing = 1.94 * Math.cos((2 * Math.PI * FORMANT) / SAMPLE_RATE) * vowel[i - 1] - 0.97 ** 2 * vowel[i - 2];
  vowel[i] = Number(i % (SAMPLE_RATE / PITCH) === 0) + ringing;
}

const changed = (percent, brightness) => withTemporaries(() => withEffort(vowel, percent, brightness).slice());
const sizeAt = (signal, hertz) =>
  Math.hypot(
    ...[Math.cos, Math.sin].map((wave) =>
      sum(8000, (i) => signal[i + 2000] * wave((2 * Math.PI * hertz * i) / SAMPLE_RATE)),
    ),
  );

it.each([89, 112, 119])('moves the harmonics to %i percent, and keeps the formant and the level', (percent) => {
  const signal = changed(percent, 0);
  const harmonics = Array.from({ length: 30 }, (_, n) => ((n + 1) * PITCH * percent) / 100);
  const [strongest] = harmonics.sort((a, b) => sizeAt(signal, b) - sizeAt(signal, a));
  expect(Math.abs(strongest - FORMANT)).toBeLessThan(0.75 * PITCH);
  expect(sizeAt(signal, strongest)).toBeGreaterThan(0.5 * sizeAt(vowel, FORMANT));
  expect(dot(signal, signal) / signal.length / (dot(vowel, vowel) / vowel.length)).toBeCloseTo(1, 2);
});

it('weakens the lowest harmonic of a bright voice', () => {
  expect(sizeAt(changed(100, 0), PITCH) / sizeAt(vowel, PITCH)).toBeCloseTo(1, 1);
  expect(sizeAt(changed(100, 1), PITCH)).toBeLessThan(0.4 * sizeAt(vowel, PITCH));
});

import { expect, it } from 'vitest';
import { Backlog } from '../../src/audio/backlog.js';
import { filterBank, GainNormaliser, MEL_BANDS, SAMPLE_RATE } from '../../src/features/spectrogram.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { pitchShifter } from '../../src/training/tuned/pitch.js';

/** The last row of a vowel with one formant, at 700 Hz. */
function vowel(pitch) {
  const samples = new Float32Array(SAMPLE_RATE / 2);
  for (let hertz = pitch; hertz < 4000; hertz += pitch) {
    const size = 1 / (1 + ((hertz - 700) / 400) ** 2);
    for (let i = 0; i < samples.length; i++) samples[i] += size * Math.sin((2 * Math.PI * hertz * i) / SAMPLE_RATE);
  }
  const backlog = new Backlog();
  backlog.append(samples);
  return withTemporaries(() => new GainNormaliser().push(filterBank.analyse(backlog)).slice(-MEL_BANDS));
}

const shifted = (row, factor) => withTemporaries(() => pitchShifter(factor)(row).slice());
/** Over the bands that are narrow enough to show harmonics. */
const distance = (a, b) => Math.hypot(...a.slice(3, 30).map((value, band) => value - b[band + 3]));

it.each([180, 220])('brings a vowel at 200 Hz most of the way to the same vowel at %i Hz', (pitch) => {
  const [from, to] = [vowel(200), vowel(pitch)];
  expect(distance(shifted(from, pitch / 200), to)).toBeLessThan(0.4 * distance(from, to));
});

it('changes nothing at a factor of 1', () => {
  expect(distance(shifted(vowel(200), 1), vowel(200))).toBeLessThan(1e-3);
});

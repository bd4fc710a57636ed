import { kernels } from '../kernels/bindings.js';
import { unfilledTemporary } from '../kernels/runtime.js';
import { FilterBank, FRAMES_PER_SECOND } from './filter-bank.js';

export const SAMPLE_RATE = 16000;
/** Samples from one frame to the next. */
export const HOP = SAMPLE_RATE / FRAMES_PER_SECOND;
export const MEL_BANDS = 64;

/** Frames are long enough, and the low bands narrow enough, to show the harmonics of a voice. */
export const filterBank = new FilterBank({
  sampleRate: SAMPLE_RATE,
  frameSeconds: 0.032,
  preEmphasis: 0.9,
  bands: MEL_BANDS,
  lowHertz: 50,
  highHertz: 7400,
  window: 'hann',
});

/** The level is taken from the bands that a telephone also carries. */
const [FIRST_LEVEL_BAND, END_LEVEL_BAND] = [250, 3400].map(
  (hertz) => filterBank.edgesHertz.findIndex((edge) => edge > hertz) - 1,
);
/** The share of each new frame in the level. It keeps a click from setting the peak. */
const LEVEL_SMOOTHING = 0.15;
/** The peak falls 0.5 dB a second: slowly enough that a long pause still looks quiet. */
const PEAK_DECAY = 10 ** (-0.05 / FRAMES_PER_SECOND);
/** A peak that was not speech, such as a beep or a slammed door, falls this fast, and the peak of speech may rise as fast. */
const CORRECTION_DECIBELS_PER_SECOND = 20;
/** Under the noise of 24-bit audio. */
const MIN_PEAK = 1e-12;
/** Anything 75 dB under the peak reads as nothing, so that dither and an empty band look alike. */
const FLOOR = 10 ** -7.5;
/** Centres typical speech on 0. */
const GAIN = 1e4;
/** The least value in a row. */
export const SILENT_ROW_VALUE = Math.log(FLOOR * GAIN);

/** Turns the filter bank's rows into log powers against the recent peak, so that level does not matter. */
export class GainNormaliser {
  #level = 0;
  /** The highest level among the last rows. */
  #highest = 0;
  /** The highest level of recent speech. */
  #speechPeak = 0;

  constructor(public peak = MIN_PEAK) {}

  push(powers: Float32Array): Float32Array {
    const frames = powers.length / (MEL_BANDS + 1);
    const [levels, gains] = [unfilledTemporary(frames), unfilledTemporary(frames)];
    kernels.sumBands(levels, powers, frames, MEL_BANDS, FIRST_LEVEL_BAND, END_LEVEL_BAND);
    this.#highest = 0;
    for (let frame = 0; frame < frames; frame++) {
      this.#level += LEVEL_SMOOTHING * (levels[frame] + MIN_PEAK - this.#level);
      this.#highest = Math.max(this.#highest, this.#level);
      this.peak = Math.max(this.#level, this.peak * PEAK_DECAY, MIN_PEAK);
      gains[frame] = GAIN / this.peak;
    }
    const rows = unfilledTemporary(frames * MEL_BANDS);
    kernels.logBands(rows, powers, gains, frames, MEL_BANDS, FLOOR * GAIN);
    return rows;
  }

  /** Learns whether the last `frames` were all speech, so that one loud sound does not deafen a quiet recording. */
  correct(frames: number, speech: boolean): void {
    const most = 10 ** ((CORRECTION_DECIBELS_PER_SECOND * frames) / FRAMES_PER_SECOND / 10);
    const held = this.#speechPeak * PEAK_DECAY ** frames;
    this.#speechPeak = speech
      ? Math.max(held, Math.min(this.#highest, held > MIN_PEAK ? held * most : Infinity))
      : held;
    this.peak = Math.max(Math.min(this.peak, this.#speechPeak), this.peak / most);
  }
}

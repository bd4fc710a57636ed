import { FRAMES_PER_SECOND } from './filter-bank.js';
import { SILENCE_DECIBELS } from './mfcc.js';

/** How far a sound must stand above the noise floor. Less lets noise in; more loses speech over music. */
const ABOVE_FLOOR_DECIBELS = 6;
/** How far below the recent peak a sound still counts. This shuts out breaths and echoes in a clean recording. */
const BELOW_PEAK_DECIBELS = 30;
/** The floor and the peak jump to a new extreme, and drift back at these rates. */
const FLOOR_RISE_DECIBELS_PER_SECOND = 2;
const PEAK_FALL_DECIBELS_PER_SECOND = 2;

/** Tells sound from silence by a threshold that follows the recording, so that its level does not matter. */
export class EnergyDetector {
  #floor = Infinity;
  #peak = -Infinity;

  constructor(private readonly belowPeakDecibels = BELOW_PEAK_DECIBELS) {}

  /** Takes the next frame's energy. */
  isLoud(decibels: number): boolean {
    if (decibels <= SILENCE_DECIBELS) return false;
    this.#floor = Math.min(decibels, this.#floor + FLOOR_RISE_DECIBELS_PER_SECOND / FRAMES_PER_SECOND);
    this.#peak = Math.max(decibels, this.#peak - PEAK_FALL_DECIBELS_PER_SECOND / FRAMES_PER_SECOND);
    return decibels > Math.max(this.#floor + ABOVE_FLOOR_DECIBELS, this.#peak - this.belowPeakDecibels);
  }
}

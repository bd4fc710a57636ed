import type { Backlog } from '../audio/backlog.js';
import { logarithm, type Matrix, matrixOf, multiply } from '../kernels/matrix.js';
import { FilterBank, type FilterBankSettings } from './filter-bank.js';

export const CEPSTRA = 12;
/** A row holds c1 to c12, then the frame's energy in decibels below full scale. */
export const MFCC_WIDTH = CEPSTRA + 1;
/** Frames this weak are digital silence: under the noise of 16-bit audio turned down by a further 30 dB. */
export const SILENCE_DECIBELS = -135;

const POWER_FLOOR = 1e-14;

/** Mel-frequency cepstra without c0, so that only the energy depends on the level. Read-only, so streams share it. */
export class Mfcc {
  readonly #filterBank: FilterBank;
  /** The DCT of the log powers, and a last column that turns the log energy into decibels. */
  readonly #transform: Matrix;

  constructor(settings: FilterBankSettings) {
    this.#filterBank = new FilterBank(settings);
    const { bands } = settings;
    const transform = new Float32Array((bands + 1) * MFCC_WIDTH);
    for (let band = 0; band < bands; band++) {
      for (let c = 1; c <= CEPSTRA; c++) {
        transform[band * MFCC_WIDTH + c - 1] = Math.sqrt(2 / bands) * Math.cos((Math.PI * c * (band + 0.5)) / bands);
      }
    }
    transform[transform.length - 1] = 10 / Math.LN10;
    this.#transform = matrixOf(transform, MFCC_WIDTH);
  }

  /** Uses up the whole frames in `backlog`, and returns a temporary row for each. */
  analyse(backlog: Backlog): Float32Array {
    const logPowers = logarithm(this.#filterBank.analyse(backlog), POWER_FLOOR);
    return multiply(matrixOf(logPowers, this.#transform.rows), this.#transform);
  }
}

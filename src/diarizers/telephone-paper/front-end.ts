import { Backlog } from '../../audio/backlog.js';
import { Deltas } from '../../features/deltas.js';
import { CEPSTRA, MFCC_WIDTH, Mfcc } from '../../features/mfcc.js';
import { type Matrix, matrixOf } from '../../kernels/matrix.js';

export const SAMPLE_RATE = 8000;

const mfcc = new Mfcc({
  sampleRate: SAMPLE_RATE,
  frameSeconds: 0.02,
  preEmphasis: 0.95,
  bands: 24,
  lowHertz: 0,
  highHertz: SAMPLE_RATE / 2,
});

/** Consecutive frames: a row of features for each, and its energy. */
export interface CallFrames {
  features: Matrix;
  decibels: Float32Array;
}

export function sliceFrames({ features, decibels }: CallFrames, start: number, end: number): CallFrames {
  const { values, columns } = features;
  return {
    features: matrixOf(values.subarray(start * columns, end * columns), columns),
    decibels: decibels.subarray(start, end),
  };
}

/** The telephone paper's features: 12 cepstra without c0, and their deltas if asked for. */
export class CallFrontEnd {
  readonly dimensions: number;
  readonly #samples = new Backlog();
  readonly #deltas: Deltas | undefined;

  constructor(deltas: boolean) {
    this.dimensions = deltas ? 2 * CEPSTRA : CEPSTRA;
    this.#deltas = deltas ? new Deltas(MFCC_WIDTH, MFCC_WIDTH) : undefined;
  }

  /** Returns the frames that these samples complete; with `last`, all that remain. */
  push(samples: Float32Array, last = false): CallFrames {
    this.#samples.append(samples);
    const statics = mfcc.analyse(this.#samples);
    const rows = this.#deltas?.push(statics, last) ?? statics;
    const width = (this.dimensions / CEPSTRA) * MFCC_WIDTH;
    const decibels = new Float32Array(rows.length / width);
    for (let frame = 0; frame < decibels.length; frame++) decibels[frame] = rows[frame * width + CEPSTRA];
    // Each 12 cepstra are followed by the energy, and each 12 deltas by its delta, which the codebooks do not see.
    const values = new Float32Array(decibels.length * this.dimensions);
    for (let to = 0, from = 0; to < values.length; from++) {
      for (let c = 0; c < CEPSTRA; c++) values[to++] = rows[from++];
    }
    return { features: matrixOf(values, this.dimensions), decibels };
  }
}

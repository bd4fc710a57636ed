import { kernels } from '../kernels/bindings.js';
import type { Matrix } from '../kernels/matrix.js';
import type { Random } from '../kernels/random.js';

/** The kernel lays them on a map of 6 × 10. */
export const CODE_WORDS = 60;

/** The rate and the radius fall in a straight line to 0 over the steps. */
export interface SomSchedule {
  steps: number;
  /** The share of the way to a frame that a word moves. */
  rate: number;
  /** How far from the winner, on the map, words move with it. */
  radius: number;
}

/** A vector quantiser, trained as a self-organising map. Frames are the rows of a matrix, each of them dense. */
export class Codebook {
  /** `words` has a row for each dimension and a column for each code word. */
  constructor(readonly words: Float32Array) {}

  /** The telephone paper's algorithm 2, on the rows of `frames` that `members` lists. It starts from random ones. */
  static train(frames: Matrix, members: Int32Array, { steps, rate, radius }: SomSchedule, random: Random): Codebook {
    const { values, columns: dimensions, rowStride } = frames;
    const pick = () => members[Math.floor(random() * members.length)] * rowStride;
    const words = new Float32Array(dimensions * CODE_WORDS);
    for (let word = 0; word < CODE_WORDS; word++) {
      for (let d = 0, from = pick(); d < dimensions; d++) words[d * CODE_WORDS + word] = values[from + d];
    }
    const picked = new Float32Array(steps * dimensions);
    for (let to = 0; to < picked.length; ) {
      for (let d = 0, from = pick(); d < dimensions; d++) picked[to++] = values[from + d];
    }
    kernels.organise(words, picked, steps, dimensions, rate, radius);
    return new Codebook(words);
  }

  /** The squared distance from each frame to its nearest code word. */
  distortions({ values, rows, columns, rowStride }: Matrix): Float32Array {
    const distortions = new Float32Array(rows);
    kernels.distortions(distortions, this.words, values, rows, columns, rowStride);
    return distortions;
  }
}

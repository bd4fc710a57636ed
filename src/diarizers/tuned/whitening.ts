import { type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Assignment, Stretch } from './assignment.js';
import { Pool } from './cluster.js';
import { piecesOf } from './pieces.js';

/** So many pieces that vary alike in every direction are counted in, because a short recording shows little of its own. */
const PRIOR_PIECES = 20;
/** A longer stretch is sampled. */
const MOST_PIECES = 2000;

/** Shrinks embeddings in the directions in which one person's speech varies in this recording, so that those count less. */
export class Whitening {
  /** The transposed inverse of the covariance's Cholesky factor. */
  readonly #whitener: Matrix;

  /** `covariance` has `width` rows, and is used up. */
  constructor(covariance: Float32Array, width: number) {
    const factor = matrixOf(covariance, width);
    for (let row = 0; row < width; row++) {
      const own = covariance.subarray(row * width, (row + 1) * width);
      substitute(factor, own, 0, row);
      for (let d = 0; d < row; d++) own[row] -= own[d] * own[d];
      own[row] = Math.sqrt(own[row]);
    }
    this.#whitener = matrixOf(new Float32Array(width * width), width);
    for (let row = 0; row < width; row++) {
      const unit = this.#whitener.values.subarray(row * width, (row + 1) * width);
      unit[row] = 1;
      substitute(factor, unit, row, width);
    }
  }

  /** From the covariance of short pieces of a stretch about their clusters' means. */
  static of(assignment: Assignment, field: Stretch): Whitening {
    const { width, settings } = assignment;
    const whole = piecesOf(assignment, field).filter(({ weight }) => weight > settings.seedWeight);
    const pieces = whole.filter((_, index) => index % Math.ceil(whole.length / MOST_PIECES) === 0);
    const covariance = new Float32Array(width * width);
    withTemporaries(() => {
      const spare = new Pool(width);
      const rows = matrixOf(temporary(pieces.length * width), width);
      for (const [row, piece] of pieces.entries()) {
        const { sum } = assignment.sumInto(spare, piece);
        const { cluster, weight } = piece;
        for (let d = 0; d < width; d++)
          rows.values[row * width + d] = sum[d] / weight - cluster.sum[d] / cluster.weight;
      }
      if (pieces.length > 0) multiply(transposed(rows), rows, covariance);
    });
    let power = 1;
    for (let d = 0; d < width; d++) power += covariance[d * width + d];
    const even = (power / width) * (settings.evenSpread + PRIOR_PIECES / (pieces.length + 1));
    for (let d = 0; d < width; d++) covariance[d * width + d] += even;
    return new Whitening(covariance, width);
  }

  /** The whitened rows, among the temporaries. */
  apply(rows: Matrix): Matrix {
    return matrixOf(multiply(rows, this.#whitener), rows.columns);
  }
}

/** Forward substitution by a lower triangle, in place, over the values from `first` up to `end`. Those before are zero. */
function substitute({ values: lower, columns }: Matrix, values: Float32Array, first: number, end: number): void {
  for (let row = first; row < end; row++) {
    let rest = values[row];
    for (let d = first; d < row; d++) rest -= lower[row * columns + d] * values[d];
    values[row] = rest / lower[row * columns + row];
  }
}

import { type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Assignment, Stretch } from './assignment.js';
import { Cluster } from './cluster.js';
import { piecesOf } from './seeds.js';

/** So many pieces of the usual spread are counted in, because a short recording shows little of its own. */
const PRIOR_PIECES = 20;
/** A longer stretch is sampled. */
const MOST_PIECES = 2000;

/** The covariance of pieces of speech about their clusters' means: how one person's embedding varies in this recording. */
export function spreadOf(assignment: Assignment, field: Stretch): Matrix {
  const { width, settings } = assignment;
  const whole = piecesOf(assignment, field).filter(({ weight }) => weight > settings.seedWeight);
  const pieces = whole.filter((_, index) => index % Math.ceil(whole.length / MOST_PIECES) === 0);
  const share = 1 / (pieces.length + PRIOR_PIECES);
  const covariance = new Float32Array(width * width);
  for (let d = 0; d < width; d++) covariance[d * width + d] = (share * PRIOR_PIECES * settings.usualSpread) / width;
  if (pieces.length === 0) return matrixOf(covariance, width);
  withTemporaries(() => {
    const spare = new Cluster(width);
    const rows = matrixOf(temporary(pieces.length * width), width);
    for (const [row, piece] of pieces.entries()) {
      const { sum } = assignment.sumInto(spare, piece);
      const { cluster } = piece;
      const [own, all] = [piece.weight, cluster.weight].map((weight) => Math.sqrt(share) / weight);
      for (let d = 0; d < width; d++) rows.values[row * width + d] = sum[d] * own - cluster.sum[d] * all;
    }
    multiply(transposed(rows), rows, covariance);
  });
  return matrixOf(covariance, width);
}

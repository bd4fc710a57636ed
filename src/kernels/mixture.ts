import { kernels } from './bindings.js';

// Score matrices have a row for each mixture and a column for each frame. The column count is a multiple of 4.

/** Turns each column of log scores into shares that sum to 1, and returns each column's ln Σ exp. */
export function softmaxColumns(scores: Float32Array, columns: number): Float32Array {
  const totals = new Float32Array(columns);
  kernels.softmaxColumns(scores, totals, scores.length / columns, columns);
  return totals;
}

/** The rows of each column's highest scores, best first: `count` (at most 16) × `columns`, from at most 1,024 rows. */
export function bestRows(scores: Float32Array, columns: number, count: number): Int32Array {
  const best = new Int32Array(count * columns);
  kernels.bestRows(best, scores, scores.length / columns, columns, count);
  return best;
}

/** The dot product of each frame with its selected mixtures alone. Both have rows of `width`, a multiple of 8. */
export function scoreSelected(
  selected: Int32Array,
  mixtures: Float32Array,
  frames: Float32Array,
  width: number,
): Float32Array {
  const columns = frames.length / width;
  const scores = new Float32Array(selected.length);
  kernels.scoreSelected(scores, selected, mixtures, frames, selected.length / columns, columns, width);
  return scores;
}

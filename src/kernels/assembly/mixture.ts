import { exp, log, mulAdd, sumLanes } from './math';

// Score matrices have a row for each mixture and a column for each frame. The column count is a multiple of 4.

const MAX_BEST = 16;
const ranking = memory.data(MAX_BEST * 16, 16);
/** The low bits of a score make room for its row, so that one comparison sorts both. */
const ROW_MASK = 1023;

/** Turns each column into shares that sum to 1, and writes ln Σ exp of what it held to `totals`. */
export function softmaxColumns(scores: usize, totals: usize, rows: i32, columns: i32): void {
  const rowBytes = columns * 4;
  const end = scores + rows * rowBytes;
  for (let column = 0; column < rowBytes; column += 16) {
    const first = scores + column;
    let peak = v128.load(first);
    for (let at = first; at < end; at += rowBytes) peak = f32x4.pmax(peak, v128.load(at));
    let sum = f32x4.splat(0);
    for (let at = first; at < end; at += rowBytes) {
      const share = exp(f32x4.sub(v128.load(at), peak));
      v128.store(at, share);
      sum = f32x4.add(sum, share);
    }
    const scale = f32x4.div(f32x4.splat(1), sum);
    for (let at = first; at < end; at += rowBytes) v128.store(at, f32x4.mul(v128.load(at), scale));
    v128.store(totals + column, f32x4.add(peak, log(sum)));
  }
}

/** The rows of each column's `count` highest scores, best first, as a `count` × `columns` matrix. */
export function bestRows(best: usize, scores: usize, rows: i32, columns: i32, count: i32): void {
  const rowBytes = columns * 4;
  const end = ranking + count * 16;
  for (let column = 0; column < rowBytes; column += 16) {
    for (let at = ranking; at < end; at += 16) v128.store(at, f32x4.splat(-Infinity));
    for (let row = 0; row < rows; row++) {
      let entry = v128.or(
        v128.andnot(v128.load(scores + row * rowBytes + column), i32x4.splat(ROW_MASK)),
        i32x4.splat(row),
      );
      for (let at = ranking; at < end; at += 16) {
        const held = v128.load(at);
        v128.store(at, f32x4.pmax(held, entry));
        entry = f32x4.pmin(held, entry);
      }
    }
    for (let rank = 0; rank < count; rank++) {
      v128.store(best + rank * rowBytes + column, v128.and(v128.load(ranking + rank * 16), i32x4.splat(ROW_MASK)));
    }
  }
}

/** scores[rank][frame] = mixtures[selected[rank][frame]] · frames[frame], with rows of `width` floats. */
export function scoreSelected(
  scores: usize,
  selected: usize,
  mixtures: usize,
  frames: usize,
  count: i32,
  columns: i32,
  width: i32,
): void {
  for (let frame = 0; frame < columns; frame++) {
    for (let at = frame * 4; at < count * columns * 4; at += columns * 4) {
      store<f32>(scores + at, dot(mixtures + load<i32>(selected + at) * width * 4, frames + frame * width * 4, width));
    }
  }
}

/** The dot product of two vectors whose length is a multiple of 8 floats. */
function dot(x: usize, y: usize, length: i32): f32 {
  let low = f32x4.splat(0);
  let high = f32x4.splat(0);
  for (const end = x + length * 4; x < end; x += 32, y += 32) {
    low = mulAdd(v128.load(x), v128.load(y), low);
    high = mulAdd(v128.load(x, 16), v128.load(y, 16), high);
  }
  return sumLanes(f32x4.add(low, high));
}

import { held, mulAdd } from './math';
import { peakOf } from './samples';
import { addProduct, PANEL_DEPTH } from './tile';

// Matrix products on 12-bit integers, which SIMD multiplies twice as fast as floats. Neighbours along the inner
// dimension share a 32-bit word, and a panel's 512 products just fit a 32-bit sum.

const LEVELS: f32 = 2047;
/** Adding 1.5·2²³ rounds to a whole number and leaves it in the low bits. */
const ROUNDER: f32 = 12582912;
const BLOCK_ROWS = 128;
/** A block of A, rounded. */
const block = memory.data(BLOCK_ROWS * PANEL_DEPTH * 4 + 16, 16);

/** Rounds B into panels of 16 columns, each of the whole depth, and returns the size of one level, `leastLevel` or more. */
export function packQuantised(
  panels: usize,
  b: usize,
  count: i32,
  inner: i32,
  columns: i32,
  rowStride: i32,
  columnStride: i32,
  leastLevel: f32,
): f32 {
  const level = max(leastLevel, levelOf(b, count));
  const scale = f32x4.splat(1 / level);
  const pairs = (inner + 1) / 2;
  for (let pair = 0; pair < pairs; pair++) {
    const even = b + 2 * pair * rowStride * 4;
    const oddScale = 2 * pair + 1 < inner ? scale : f32x4.splat(0);
    const odd = 2 * pair + 1 < inner ? even + rowStride * 4 : even;
    for (let column = 0; column < columns; column += 4) {
      const at = column * columnStride * 4;
      const wanted = columns - column;
      v128.store(
        panels + ((column >> 4) * pairs + pair) * 64 + (column & 15) * 4,
        paired(
          rounded(gather(even + at, columnStride, wanted), scale),
          rounded(gather(odd + at, columnStride, wanted), oddScale),
        ),
      );
    }
  }
  return level;
}

/** C += A·B for a packed B. One of A's strides is 1, and if it is that of its columns, `inner` is a multiple of 8. */
export function multiplyQuantised(
  c: usize,
  a: usize,
  panels: usize,
  count: i32,
  rows: i32,
  inner: i32,
  columns: i32,
  rowStride: i32,
  columnStride: i32,
  panelLevel: f32,
): void {
  const level = levelOf(a, count);
  const pairs = (inner + 1) / 2;
  for (let pair = 0; pair < pairs; pair += PANEL_DEPTH) {
    const depth = min(PANEL_DEPTH, pairs - pair);
    for (let row = 0; row < rows; row += BLOCK_ROWS) {
      const height = min(BLOCK_ROWS, rows - row);
      const first = a + (row * rowStride + 2 * pair * columnStride) * 4;
      if (columnStride === 1) roundRows(block, first, height, depth, rowStride * 4, level);
      else roundColumns(first, height, depth, inner - 2 * pair, columnStride * 4, f32x4.splat(1 / level));
      for (let column = 0; column < columns; column += 16) {
        const panel = panels + ((column >> 4) * pairs + pair) * 64;
        addProduct<i32>(
          c + (row * columns + column) * 4,
          block,
          panel,
          height,
          depth,
          min(16, columns - column),
          columns * 4,
          depth * 4,
          4,
          level * panelLevel,
        );
      }
    }
  }
}

/** Rounds rows of `depth` pairs, in whole vectors, and puts them end to end. */
export function roundRows(to: usize, a: usize, height: i32, depth: i32, rowBytes: i32, level: f32): void {
  const scale = held(f32x4.splat(1 / level));
  const rounder = held(f32x4.splat(ROUNDER));
  for (let row = 0; row < height; row++, a += rowBytes) {
    for (let from = a, end = a + depth * 8; from < end; from += 32, to += 16) {
      v128.store(
        to,
        i16x8.narrow_i32x4_s(rounded(v128.load(from), scale, rounder), rounded(v128.load(from, 16), scale, rounder)),
      );
    }
  }
}

function roundColumns(a: usize, height: i32, depth: i32, inner: i32, columnBytes: i32, scale: v128): void {
  const rowBytes = depth * 4;
  for (let pair = 0; pair < depth; pair++, a += 2 * columnBytes) {
    const oddScale = 2 * pair + 1 < inner ? scale : f32x4.splat(0);
    const odd = 2 * pair + 1 < inner ? a + columnBytes : a;
    for (let at = 0, to = block + pair * 4; at < height * 4; at += 16, to += 4 * rowBytes) {
      const words = paired(rounded(v128.load(a + at), scale), rounded(v128.load(odd + at), oddScale));
      v128.store32_lane(to, words, 0);
      v128.store32_lane(to + rowBytes, words, 1);
      v128.store32_lane(to + 2 * rowBytes, words, 2);
      v128.store32_lane(to + 3 * rowBytes, words, 3);
    }
  }
}

export function levelOf(values: usize, count: i32): f32 {
  return max<f32>(1e-15, peakOf(values, count)) / LEVELS;
}

function rounded(values: v128, scale: v128, rounder: v128 = f32x4.splat(ROUNDER)): v128 {
  return i32x4.sub(mulAdd(values, scale, rounder), rounder);
}

function paired(even: v128, odd: v128): v128 {
  return v128.or(v128.and(even, i32x4.splat(0xffff)), i32x4.shl(odd, 16));
}

/** Four values `stride` apart, of which only the first `wanted` need to be right. */
function gather(from: usize, stride: i32, wanted: i32): v128 {
  if (stride === 1) return v128.load(from);
  let values = v128.load32_splat(from);
  if (wanted > 1) values = v128.load32_lane(from + stride * 4, values, 1);
  if (wanted > 2) values = v128.load32_lane(from + stride * 8, values, 2);
  if (wanted > 3) values = v128.load32_lane(from + stride * 12, values, 3);
  return values;
}

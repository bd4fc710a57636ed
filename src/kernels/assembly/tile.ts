import { mulAdd } from './math';

// Products are computed in tiles of 2 rows by 16 columns. V8 loads all of a step's operands before it multiplies, so
// eight accumulators are as many as stay in registers. T is f32 for floats, or i32 for pairs of 16-bit integers.

/** A panel is 16 columns of B side by side, at most this deep, so that it stays in the first cache. */
export const PANEL_DEPTH = 256;
const tile = memory.data(2 * 64, 16);

/** Adds `scale`·A·panel to the first `width` columns of C. Strides are in bytes. */
export function addProduct<T>(
  c: usize,
  a: usize,
  panel: usize,
  rows: i32,
  depth: i32,
  width: i32,
  cRowBytes: i32,
  aRowBytes: i32,
  aColumnBytes: i32,
  scale: f32,
): void {
  for (let row = 0; row < rows; row += 2, a += 2 * aRowBytes, c += 2 * cRowBytes) {
    const paired = row + 1 < rows;
    multiplyTile<T>(a, paired ? a + aRowBytes : a, panel, depth, aColumnBytes);
    // One call site, so that the compiler inlines it.
    for (let lower = 0; lower <= i32(paired); lower++)
      addRow<T>(c + lower * cRowBytes, tile + lower * 64, width, scale);
  }
}

function accumulate<T>(x: v128, y: v128, sum: v128): v128 {
  return isFloat<T>() ? mulAdd(x, y, sum) : i32x4.add(i32x4.dot_i16x8_s(x, y), sum);
}

function multiplyTile<T>(upper: usize, lower: usize, panel: usize, depth: i32, stepBytes: i32): void {
  let upper0 = f32x4.splat(0);
  let upper1 = f32x4.splat(0);
  let upper2 = f32x4.splat(0);
  let upper3 = f32x4.splat(0);
  let lower0 = f32x4.splat(0);
  let lower1 = f32x4.splat(0);
  let lower2 = f32x4.splat(0);
  let lower3 = f32x4.splat(0);
  let b = panel;
  const end = panel + depth * 64;
  do {
    const b0 = v128.load(b, 0);
    const b1 = v128.load(b, 16);
    const b2 = v128.load(b, 32);
    const b3 = v128.load(b, 48);
    const x = v128.load32_splat(upper);
    const y = v128.load32_splat(lower);
    upper0 = accumulate<T>(x, b0, upper0);
    upper1 = accumulate<T>(x, b1, upper1);
    upper2 = accumulate<T>(x, b2, upper2);
    upper3 = accumulate<T>(x, b3, upper3);
    lower0 = accumulate<T>(y, b0, lower0);
    lower1 = accumulate<T>(y, b1, lower1);
    lower2 = accumulate<T>(y, b2, lower2);
    lower3 = accumulate<T>(y, b3, lower3);
    upper += stepBytes;
    lower += stepBytes;
    b += 64;
  } while (b < end);
  v128.store(tile, upper0, 0);
  v128.store(tile, upper1, 16);
  v128.store(tile, upper2, 32);
  v128.store(tile, upper3, 48);
  v128.store(tile, lower0, 64);
  v128.store(tile, lower1, 80);
  v128.store(tile, lower2, 96);
  v128.store(tile, lower3, 112);
}

function addRow<T>(sum: usize, row: usize, width: i32, scale: f32): void {
  if (width === 16) {
    addVector<T>(sum, row, scale);
    addVector<T>(sum + 16, row + 16, scale);
    addVector<T>(sum + 32, row + 32, scale);
    addVector<T>(sum + 48, row + 48, scale);
  } else {
    for (let at = 0; at < width * 4; at += 4)
      store<f32>(sum + at, load<f32>(sum + at) + f32(load<T>(row + at)) * scale);
  }
}

function addVector<T>(sum: usize, from: usize, scale: f32): void {
  const values = v128.load(from);
  const scaled = isFloat<T>() ? values : f32x4.mul(f32x4.convert_i32x4_s(values), f32x4.splat(scale));
  v128.store(sum, f32x4.add(v128.load(sum), scaled));
}

import { held, mulAdd } from './math';

// Products are computed in tiles of 2 rows by 16 columns. V8 loads all of a step's operands before it multiplies, so
// eight accumulators are as many as stay in registers. T is f32 for floats, or i32 for pairs of 16-bit integers.

/** A panel is 16 columns of B side by side, at most this deep, so that it stays in the first cache. */
export const PANEL_DEPTH = 256;
/** Takes a tile that would reach past the last row or column. */
const edge = memory.data(2 * 64, 16);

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
  const scales = held(f32x4.splat(scale));
  const floor = held(f32x4.splat(-Infinity));
  const wide = width > 8;
  for (let row = 0; row < rows; row += 2, a += 2 * aRowBytes, c += 2 * cRowBytes) {
    const height = min(2, rows - row);
    const whole = height === 2 && width === (wide ? 16 : 8);
    if (!whole) for (let at = 0; at < 2 * 64; at += 16) v128.store(edge + at, f32x4.splat(0));
    const to = whole ? c : edge;
    const toRowBytes = whole ? cRowBytes : 64;
    const lower = a + (height - 1) * aRowBytes;
    inline.always(
      addTile<T>(to, toRowBytes, to, toRowBytes, a, lower, panel, 1, 0, depth, aColumnBytes, scales, floor, wide),
    );
    if (!whole) addEdge(c, cRowBytes, height, width);
  }
}

function accumulate<T>(x: v128, y: v128, sum: v128): v128 {
  return isFloat<T>() ? mulAdd(x, y, sum) : i32x4.add(i32x4.dot_i16x8_s(x, y), sum);
}

/**
 * C = max(addends + scales·A·panel, floor), where floats are neither scaled nor floored. Each of A's two rows lies in
 * `runs` pieces of `depth` steps, which start `runBytes` apart. A tile that is not `wide` has 8 columns.
 */
export function addTile<T>(
  c: usize,
  cRowBytes: i32,
  addends: usize,
  addendRowBytes: i32,
  upper: usize,
  lower: usize,
  panel: usize,
  runs: i32,
  runBytes: i32,
  depth: i32,
  stepBytes: i32,
  scales: v128,
  floor: v128,
  wide: bool,
): void {
  let upper0 = f32x4.splat(0);
  let upper1 = f32x4.splat(0);
  let upper2 = f32x4.splat(0);
  let upper3 = f32x4.splat(0);
  let lower0 = f32x4.splat(0);
  let lower1 = f32x4.splat(0);
  let lower2 = f32x4.splat(0);
  let lower3 = f32x4.splat(0);
  const gapBytes = runBytes - depth * stepBytes;
  do {
    const end = panel + depth * 64;
    do {
      const x = v128.load32_splat(upper);
      const y = v128.load32_splat(lower);
      const b0 = v128.load(panel, 0);
      const b1 = v128.load(panel, 16);
      upper0 = accumulate<T>(x, b0, upper0);
      upper1 = accumulate<T>(x, b1, upper1);
      lower0 = accumulate<T>(y, b0, lower0);
      lower1 = accumulate<T>(y, b1, lower1);
      if (wide) {
        const b2 = v128.load(panel, 32);
        const b3 = v128.load(panel, 48);
        upper2 = accumulate<T>(x, b2, upper2);
        upper3 = accumulate<T>(x, b3, upper3);
        lower2 = accumulate<T>(y, b2, lower2);
        lower3 = accumulate<T>(y, b3, lower3);
      }
      upper += stepBytes;
      lower += stepBytes;
      panel += 64;
    } while (panel < end);
    upper += gapBytes;
    lower += gapBytes;
  } while (--runs > 0);
  inline.always(finish<T>(c, addends, upper0, upper1, scales, floor));
  inline.always(finish<T>(c + cRowBytes, addends + addendRowBytes, lower0, lower1, scales, floor));
  if (wide) {
    inline.always(finish<T>(c + 32, addends + 32, upper2, upper3, scales, floor));
    inline.always(finish<T>(c + cRowBytes + 32, addends + addendRowBytes + 32, lower2, lower3, scales, floor));
  }
}

function finish<T>(c: usize, addends: usize, low: v128, high: v128, scales: v128, floor: v128): void {
  v128.store(c, inline.always(finished<T>(low, v128.load(addends), scales, floor)));
  v128.store(c, inline.always(finished<T>(high, v128.load(addends, 16), scales, floor)), 16);
}

function finished<T>(sum: v128, addend: v128, scales: v128, floor: v128): v128 {
  return isFloat<T>() ? f32x4.add(addend, sum) : f32x4.pmax(mulAdd(f32x4.convert_i32x4_s(sum), scales, addend), floor);
}

function addEdge(c: usize, cRowBytes: i32, height: i32, width: i32): void {
  for (let row = 0; row < height; row++, c += cRowBytes) {
    for (let at = 0; at < width * 4; at += 4) store<f32>(c + at, load<f32>(c + at) + load<f32>(edge + row * 64 + at));
  }
}

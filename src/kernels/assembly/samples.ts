import { held, mulAdd, sumLanes } from './math';

// src/kernels/samples.ts says what each of these computes. They may read a little past the end of an array.

/** Moves each sample's bytes to the top of a 32-bit lane, where every width has the same full scale. */
export function decodeIntegers(samples: usize, bytes: usize, count: i32, width: i32): void {
  const lanes = i8x16(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
  const places = i8x16.sub(i32x4.splat(0x03020100), i8x16.splat(i8(4 - width)));
  // An index with its top bit set selects 0.
  const selected = v128.or(i8x16.add(i32x4.mul(lanes, i32x4.splat(width)), places), i8x16.lt_s(places, i8x16.splat(0)));
  const indices = held(selected);
  const scale = held(f32x4.splat(1.0 / 2147483648.0));
  for (; count >= 8; count -= 8, samples += 32, bytes += 8 * width) {
    v128.store(samples, decodeFour(bytes, indices, scale));
    v128.store(samples, decodeFour(bytes + 4 * width, indices, scale), 16);
  }
  for (; count > 0; count -= 4, samples += 16, bytes += 4 * width) {
    storeSome(samples, decodeFour(bytes, indices, scale), count);
  }
}

function decodeFour(bytes: usize, indices: v128, scale: v128): v128 {
  return f32x4.mul(f32x4.convert_i32x4_s(i8x16.swizzle(v128.load(bytes), indices)), scale);
}

export function peakOf(values: usize, count: i32): f32 {
  // Positive floats sort as integers do, with NaN on top, and the integer maximum has the shorter delay.
  const magnitude = held(i32x4.splat(0x7fffffff));
  let low = i32x4.splat(0);
  let high = i32x4.splat(0);
  const end = values + count * 4;
  for (; values + 32 <= end; values += 32) {
    low = i32x4.max_s(low, v128.and(v128.load(values), magnitude));
    high = i32x4.max_s(high, v128.and(v128.load(values, 16), magnitude));
  }
  for (; values < end; values += 4) low = i32x4.max_s(low, v128.and(v128.load32_splat(values), magnitude));
  low = i32x4.max_s(low, high);
  low = i32x4.max_s(low, v128.shuffle<f32>(low, low, 2, 3, 0, 1));
  return max(f32x4.extract_lane(low, 0), f32x4.extract_lane(low, 1));
}

export function transpose(to: usize, from: usize, rows: i32, columns: i32): void {
  const rowBytes = columns * 4;
  for (let column = 0; column < columns; column++, to += rows * 4) {
    for (let row = 0, at = from + column * 4; row < rows; row += 4, at += 4 * rowBytes) {
      const values =
        columns === 2
          ? v128.shuffle<f32>(v128.load(at), v128.load(at, 16), 0, 2, 4, 6)
          : f32x4(load<f32>(at), load<f32>(at + rowBytes), load<f32>(at + 2 * rowBytes), load<f32>(at + 3 * rowBytes));
      storeSome(to + row * 4, values, rows - row);
    }
  }
}

/** Σx, Σy, Σx², Σxy and Σy² about the first x and y, over whole vectors. */
export function sumProducts(sums: usize, x: usize, y: usize, count: i32): void {
  const firstX = v128.load32_splat(x);
  const firstY = v128.load32_splat(y);
  let sumX = f32x4.splat(0);
  let sumY = f32x4.splat(0);
  let xx = f32x4.splat(0);
  let xy = f32x4.splat(0);
  let yy = f32x4.splat(0);
  for (let at = 0; at < count * 4; at += 16) {
    const a = f32x4.sub(v128.load(x + at), firstX);
    const b = f32x4.sub(v128.load(y + at), firstY);
    sumX = f32x4.add(sumX, a);
    sumY = f32x4.add(sumY, b);
    xx = mulAdd(a, a, xx);
    xy = mulAdd(a, b, xy);
    yy = mulAdd(b, b, yy);
  }
  v128.store(sums, f32x4(sumLanes(sumX), sumLanes(sumY), sumLanes(xx), sumLanes(xy)));
  store<f32>(sums, sumLanes(yy), 16);
}

export function blend(x: usize, y: usize, count: i32, a: f32, b: f32): void {
  const ofX = held(f32x4.splat(a));
  const ofY = held(f32x4.splat(b));
  for (; count > 0; count -= 4, x += 16, y += 16) {
    storeSome(x, mulAdd(v128.load(x), ofX, f32x4.mul(v128.load(y), ofY)), count);
  }
}

/** Stores the first `wanted` lanes, or all four. */
function storeSome(to: usize, values: v128, wanted: i32): void {
  if (wanted >= 4) {
    v128.store(to, values);
  } else {
    v128.store32_lane(to, values, 0);
    if (wanted > 1) v128.store32_lane(to + 4, values, 1);
    if (wanted > 2) v128.store32_lane(to + 8, values, 2);
  }
}

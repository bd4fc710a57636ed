const holder = memory.data(16, 16);

/** The value, by way of memory. V8 would otherwise build a constant again in every round of a loop. */
export function held(value: v128): v128 {
  v128.store(holder, value);
  return v128.load(holder);
}

export function sumLanes(x: v128): f32 {
  const pairs = f32x4.add(x, v128.shuffle<f32>(x, x, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** x·y + z */
export function mulAdd(x: v128, y: v128, z: v128): v128 {
  return f32x4.add(f32x4.mul(x, y), z);
}

/** eˣ = 2ⁿ·eʳ with |r| ≤ ½ ln 2, by Taylor's series. x is floored at −40, which keeps products clear of subnormals. */
export function exp(x: v128): v128 {
  const floored = f32x4.pmax(x, f32x4.splat(-40));
  // Adding 1.5·2²³ rounds to a whole number and leaves it in the low bits.
  const rounder = f32x4.splat(12582912);
  const rounded = mulAdd(floored, f32x4.splat(Mathf.LOG2E), rounder);
  const r = mulAdd(f32x4.sub(rounded, rounder), f32x4.splat(-Mathf.LN2), floored);
  let series = mulAdd(r, f32x4.splat(1.0 / 120), f32x4.splat(1.0 / 24));
  series = mulAdd(r, series, f32x4.splat(1.0 / 6));
  series = mulAdd(r, series, f32x4.splat(0.5));
  series = mulAdd(r, series, f32x4.splat(1));
  series = mulAdd(r, series, f32x4.splat(1));
  return i32x4.add(series, i32x4.shl(rounded, 23));
}

/** V8 loads a constant faster than it builds one. */
const logConstants = memory.data<f32>([Mathf.SQRT1_2, 1, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2, Mathf.LN2]);

/** ln x = n·ln 2 + 2·artanh((m − 1) / (m + 1)) for x = 2ⁿ·m with √½ ≤ m < √2. */
export function log(x: v128): v128 {
  const n = i32x4.shr_s(i32x4.sub(x, v128.load32_splat(logConstants)), 23);
  const m = i32x4.sub(x, i32x4.shl(n, 23));
  const one = v128.load32_splat(logConstants, 4);
  const s = f32x4.div(f32x4.sub(m, one), f32x4.add(m, one));
  const square = f32x4.mul(s, s);
  let series = mulAdd(square, v128.load32_splat(logConstants, 8), v128.load32_splat(logConstants, 12));
  series = mulAdd(square, series, v128.load32_splat(logConstants, 16));
  series = mulAdd(square, series, v128.load32_splat(logConstants, 20));
  return mulAdd(f32x4.convert_i32x4_s(n), v128.load32_splat(logConstants, 24), f32x4.mul(s, series));
}

export function logarithm(values: usize, count: i32, floor: f32): void {
  for (const end = values + count * 4; values < end; values += 16) {
    v128.store(values, log(f32x4.pmax(v128.load(values), f32x4.splat(floor))));
  }
}

import { mulAdd } from './math';

// src/kernels/layer.ts says what each of these computes. Sizes and distances count floats.

/** Copies the input's windows to the patches or, `back`, adds the patches to those windows. */
export function movePatches(
  to: usize,
  from: usize,
  back: bool,
  steps: i32,
  stepDistance: i32,
  places: i32,
  shift: i32,
  taps: i32,
  tapDistance: i32,
  window: i32,
): void {
  const input = back ? to : from;
  let patches = back ? from : to;
  for (let step = 0; step < steps; step++) {
    for (let place = 0; place < places; place++) {
      let source = input + (step * stepDistance + place * shift) * 4;
      for (let tap = 0; tap < taps; tap++, patches += window * 4, source += tapDistance * 4) {
        if (back) add(source, patches, window * 4);
        else copy(patches, source, window * 4);
      }
    }
  }
}

function copy(to: usize, from: usize, bytes: i32): void {
  for (; bytes >= 64; bytes -= 64, to += 64, from += 64) {
    v128.store(to, v128.load(from));
    v128.store(to, v128.load(from, 16), 16);
    v128.store(to, v128.load(from, 32), 32);
    v128.store(to, v128.load(from, 48), 48);
  }
  for (; bytes >= 16; bytes -= 16, to += 16, from += 16) v128.store(to, v128.load(from));
  if (bytes > 0) store<u64>(to, load<u64>(from));
}

function add(to: usize, from: usize, bytes: i32): void {
  let at = 0;
  for (; at + 16 <= bytes; at += 16) v128.store(to + at, f32x4.add(v128.load(to + at), v128.load(from + at)));
  if (at < bytes) v128.store64_lane(to + at, f32x4.add(v128.load64_zero(to + at), v128.load64_zero(from + at)), 0);
}

export function activate(values: usize, biases: usize, count: i32, columns: i32, floor: f32): void {
  for (const end = values + count * 4; values < end; ) {
    for (let at = 0; at < columns * 4; at += 16, values += 16) {
      v128.store(values, f32x4.pmax(f32x4.add(v128.load(values), v128.load(biases + at)), f32x4.splat(floor)));
    }
  }
}

export function gate(gradient: usize, outputs: usize, count: i32, floor: f32): void {
  for (let at = 0; at < count * 4; at += 16) {
    v128.store(
      gradient + at,
      v128.and(v128.load(gradient + at), f32x4.gt(v128.load(outputs + at), f32x4.splat(floor))),
    );
  }
}

export function moments(sums: usize, products: usize, x: usize, y: usize, count: i32, columns: i32): void {
  for (const end = x + count * 4; x < end; ) {
    for (let at = 0; at < columns * 4; at += 16, x += 16, y += 16) {
      v128.store(sums + at, f32x4.add(v128.load(x), v128.load(sums + at)));
      v128.store(products + at, mulAdd(v128.load(x), v128.load(y), v128.load(products + at)));
    }
  }
}

export function combine(
  result: usize,
  a: usize,
  x: usize,
  b: usize,
  y: usize,
  c: usize,
  count: i32,
  columns: i32,
): void {
  for (const end = x + count * 4; x < end; ) {
    for (let at = 0; at < columns * 4; at += 16, x += 16, y += 16, result += 16) {
      v128.store(
        result,
        mulAdd(v128.load(a + at), v128.load(x), mulAdd(v128.load(b + at), v128.load(y), v128.load(c + at))),
      );
    }
  }
}

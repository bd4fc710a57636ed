import { mulAdd } from './math';

/**
 * Four FFTs at once, in place, each of size/2 complex points in bit-reversed order. A point is four real parts and then
 * four imaginary parts. `twiddles` holds the cosine and sine of −2πk/size.
 */
export function transform(points: usize, twiddles: usize, size: i32): void {
  const bytes = size * 16;
  let spanBytes = 32;
  // The passes below take two radix-2 stages each, so an odd one comes first.
  if (ctz(size) % 2 === 0) {
    for (let at = points; at < points + bytes; at += 64) {
      putPair(at, 32, v128.load(at), v128.load(at, 32));
      putPair(at + 16, 32, v128.load(at, 16), v128.load(at, 48));
    }
    spanBytes = 64;
  }
  for (; spanBytes < bytes; spanBytes *= 4) {
    const twiddleBytes = (bytes * 4) / spanBytes;
    for (let index = 0; index < bytes / 4; index += 32) {
      const within = index & (spanBytes - 1);
      joinFour(points + 4 * index - 3 * within, spanBytes, twiddles, (within >> 5) * twiddleBytes);
    }
  }
}

/** Joins a with b and c with d by w², and then a with c by w, and b with d by −i·w. */
function joinFour(a: usize, spanBytes: i32, twiddles: usize, twiddleAt: i32): void {
  const b = a + spanBytes;
  const c = b + spanBytes;
  const d = c + spanBytes;
  const cos2 = v128.load32_splat(twiddles + 2 * twiddleAt);
  const sin2 = v128.load32_splat(twiddles + 2 * twiddleAt, 4);
  const cos = v128.load32_splat(twiddles + twiddleAt);
  const sin = v128.load32_splat(twiddles + twiddleAt, 4);

  const dReal = realPart(v128.load(d), v128.load(d, 16), cos2, sin2);
  const dImaginary = imaginaryPart(v128.load(d), v128.load(d, 16), cos2, sin2);
  const sumReal = f32x4.add(v128.load(c), dReal);
  const sumImaginary = f32x4.add(v128.load(c, 16), dImaginary);
  const differenceReal = f32x4.sub(v128.load(c), dReal);
  const differenceImaginary = f32x4.sub(v128.load(c, 16), dImaginary);

  const bReal = realPart(v128.load(b), v128.load(b, 16), cos2, sin2);
  const bImaginary = imaginaryPart(v128.load(b), v128.load(b, 16), cos2, sin2);
  const aReal = v128.load(a);
  const aImaginary = v128.load(a, 16);
  const far = 2 * spanBytes;
  putPair(a, far, f32x4.add(aReal, bReal), realPart(sumReal, sumImaginary, cos, sin));
  putPair(a + 16, far, f32x4.add(aImaginary, bImaginary), imaginaryPart(sumReal, sumImaginary, cos, sin));
  putPair(b, far, f32x4.sub(aReal, bReal), imaginaryPart(differenceReal, differenceImaginary, cos, sin));
  putPair(d + 16, -far, f32x4.sub(aImaginary, bImaginary), realPart(differenceReal, differenceImaginary, cos, sin));
}

/** Stores x + y, and x − y at a distance. */
function putPair(to: usize, distance: i32, x: v128, y: v128): void {
  v128.store(to, f32x4.add(x, y));
  v128.store(to + distance, f32x4.sub(x, y));
}

/** Of (real + i·imaginary)·(cos + i·sin). */
function realPart(real: v128, imaginary: v128, cos: v128, sin: v128): v128 {
  return f32x4.sub(f32x4.mul(real, cos), f32x4.mul(imaginary, sin));
}

function imaginaryPart(real: v128, imaginary: v128, cos: v128, sin: v128): v128 {
  return mulAdd(real, sin, f32x4.mul(imaginary, cos));
}

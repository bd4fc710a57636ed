import { kernels } from './bindings.js';
import { unfilledTemporary } from './runtime.js';

// The loops that every sample of a recording passes through, at its own rate.

/** A caller's array may hold hours of audio, so it goes through the kernels' memory in pieces that stay in the cache. */
const PIECE_SAMPLES = 1 << 14;

/** Fills `samples`, at full scale 1, from signed little-endian integers of 2 to 4 bytes. */
export function decodeIntegers(samples: Float32Array, bytes: Uint8Array, width: number): void {
  for (let at = 0; at < samples.length; at += PIECE_SAMPLES) {
    const piece = samples.subarray(at, at + PIECE_SAMPLES);
    kernels.decodeIntegers(piece, bytes.subarray(at * width, (at + piece.length) * width), piece.length, width);
  }
}

/** The largest magnitude, or NaN if any value is. */
export function peakOf(values: Float32Array): number {
  let peak = 0;
  for (let at = 0; at < values.length; at += PIECE_SAMPLES) {
    const piece = values.subarray(at, at + PIECE_SAMPLES);
    peak = Math.max(peak, kernels.peakOf(piece, piece.length));
  }
  return peak;
}

/** Each channel of interleaved samples by itself. */
export function deinterleave(samples: Float32Array, channels: number): Float32Array[] {
  if (channels === 1) return [samples];
  const frames = Math.floor(samples.length / channels);
  const all = unfilledTemporary(frames * channels);
  kernels.transpose(all, samples, frames, channels);
  return Array.from({ length: channels }, (_, channel) => all.subarray(channel * frames, (channel + 1) * frames));
}

/** Sums of products about the means, so that a DC offset does not count. Up to three last values are left out. */
export function scatter(x: Float32Array, y: Float32Array): { xx: number; xy: number; yy: number } {
  const count = x.length & ~3;
  if (count === 0) return { xx: 0, xy: 0, yy: 0 };
  const sums = unfilledTemporary(5);
  kernels.sumProducts(sums, x, y, count);
  const [sumX, sumY, xx, xy, yy] = sums;
  return { xx: xx - (sumX * sumX) / count, xy: xy - (sumX * sumY) / count, yy: yy - (sumY * sumY) / count };
}

/** x = a·x + b·y */
export function blend(a: number, x: Float32Array, b: number, y: Float32Array): void {
  kernels.blend(x, y, x.length, a, b);
}

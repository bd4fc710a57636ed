import { transform } from './fft';
import { log, mulAdd, sumLanes } from './math';

// Four frames are analysed at once, one in each lane.
const MAX_FFT_SIZE = 512;
const signal = memory.data(MAX_FFT_SIZE * 16, 16);
/** Complex points, real part first. */
const points = memory.data(MAX_FFT_SIZE * 16, 16);
const power = memory.data(MAX_FFT_SIZE * 8, 16);
const lanes = memory.data(16, 16);

/**
 * For each frame, a row of `bands` filter outputs and then the frame's mean square. `twiddles` holds the cosine and
 * sine of −2πk/size, `order` the bit reversal of size/2 indices, `spans` each filter's first bin and bin count.
 */
export function filterBank(
  output: usize,
  samples: usize,
  window: usize,
  twiddles: usize,
  order: usize,
  spans: usize,
  weights: usize,
  frames: i32,
  hop: i32,
  length: i32,
  size: i32,
  bands: i32,
  preEmphasis: f32,
): void {
  const rowBytes = (bands + 1) * 4;
  for (let frame = 0; frame < frames; frame += 4) {
    const count = min(4, frames - frame);
    const row = output + frame * rowBytes;
    const mean = gather(samples + frame * hop * 4, count, hop * 4, length);
    scatter(row + bands * 4, shape(mean, window, order, length, size, preEmphasis), count, rowBytes);
    transform(points, twiddles, size);
    powerSpectrum(twiddles, size);
    let weight = weights;
    for (let band = 0; band < bands; band++) {
      let bin = power + load<i32>(spans + band * 8) * 16;
      let sum = f32x4.splat(0);
      for (const end = bin + load<i32>(spans + band * 8, 4) * 16; bin < end; bin += 16, weight += 4) {
        sum = mulAdd(v128.load(bin), v128.load32_splat(weight), sum);
      }
      scatter(row + band * 4, sum, count, rowBytes);
    }
  }
}

/** Transposes up to four frames into the lanes of `signal`, and returns their means. */
function gather(first: usize, count: i32, hopBytes: i32, length: i32): v128 {
  const second = first + min(1, count - 1) * hopBytes;
  const third = first + min(2, count - 1) * hopBytes;
  const fourth = first + min(3, count - 1) * hopBytes;
  let sum = f32x4.splat(0);
  for (let at = 0; at < length * 4; at += 16) {
    const a = v128.load(first + at);
    const b = v128.load(second + at);
    const c = v128.load(third + at);
    const d = v128.load(fourth + at);
    const lowAB = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
    const lowCD = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
    const highAB = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
    const highCD = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
    const x0 = v128.shuffle<f64>(lowAB, lowCD, 0, 2);
    const x1 = v128.shuffle<f64>(lowAB, lowCD, 1, 3);
    const x2 = v128.shuffle<f64>(highAB, highCD, 0, 2);
    const x3 = v128.shuffle<f64>(highAB, highCD, 1, 3);
    const to = signal + at * 4;
    v128.store(to, x0);
    v128.store(to, x1, 16);
    v128.store(to, x2, 32);
    v128.store(to, x3, 48);
    sum = f32x4.add(sum, f32x4.add(f32x4.add(x0, x1), f32x4.add(x2, x3)));
  }
  return f32x4.div(sum, f32x4.splat(f32(length)));
}

function scatter(to: usize, values: v128, count: i32, rowBytes: i32): void {
  v128.store(lanes, values);
  for (let lane = 0; lane < count; lane++) store<f32>(to + lane * rowBytes, load<f32>(lanes + lane * 4));
}

/** Removes the mean, pre-emphasises and windows; each pair of samples becomes one point. Returns the mean square. */
function shape(mean: v128, window: usize, order: usize, length: i32, size: i32, preEmphasis: f32): v128 {
  if (length < size) memory.fill(points, 0, size * 16);
  const emphasis = f32x4.splat(-preEmphasis);
  let previous = f32x4.sub(v128.load(signal), mean);
  let energy = f32x4.splat(0);
  for (let pair = 0; pair < length / 2; pair++) {
    const even = f32x4.sub(v128.load(signal + pair * 32), mean);
    const odd = f32x4.sub(v128.load(signal + pair * 32, 16), mean);
    energy = f32x4.add(energy, mulAdd(even, even, f32x4.mul(odd, odd)));
    const point = points + load<i32>(order + pair * 4) * 32;
    v128.store(point, f32x4.mul(mulAdd(previous, emphasis, even), v128.load32_splat(window + pair * 8)));
    v128.store(point, f32x4.mul(mulAdd(even, emphasis, odd), v128.load32_splat(window + pair * 8, 4)), 16);
    previous = odd;
  }
  return f32x4.div(energy, f32x4.splat(f32(length)));
}

/** |2X[k]|² for 0 < k < size/2, from 2X[k] = (Z[k] + Z*[−k]) − i·wᵏ·(Z[k] − Z*[−k]) and its mirror image. */
function powerSpectrum(twiddles: usize, size: i32): void {
  for (let k = 1; k <= size / 4; k++) {
    const z = points + k * 32;
    const mirror = points + size * 16 - k * 32;
    const evenReal = f32x4.add(v128.load(z), v128.load(mirror));
    const evenImaginary = f32x4.sub(v128.load(z, 16), v128.load(mirror, 16));
    const oddReal = f32x4.add(v128.load(z, 16), v128.load(mirror, 16));
    const oddImaginary = f32x4.sub(v128.load(mirror), v128.load(z));
    const cos = v128.load32_splat(twiddles + k * 8);
    const sin = v128.load32_splat(twiddles + k * 8, 4);
    const real = f32x4.sub(f32x4.mul(oddReal, cos), f32x4.mul(oddImaginary, sin));
    const imaginary = mulAdd(oddReal, sin, f32x4.mul(oddImaginary, cos));
    v128.store(power + k * 16, squaredNorm(f32x4.add(evenReal, real), f32x4.add(evenImaginary, imaginary)));
    v128.store(power + size * 8 - k * 16, squaredNorm(f32x4.sub(evenReal, real), f32x4.sub(evenImaginary, imaginary)));
  }
}

function squaredNorm(real: v128, imaginary: v128): v128 {
  return mulAdd(real, real, f32x4.mul(imaginary, imaginary));
}

/** For each of the filter bank's rows, the sum of the bands from `first` up to `end`. */
export function sumBands(sums: usize, rows: usize, frames: i32, bands: i32, first: i32, end: i32): void {
  for (let frame = 0; frame < frames; frame++, rows += (bands + 1) * 4) {
    let fours = f32x4.splat(0);
    let band = first;
    for (; band + 4 <= end; band += 4) fours = f32x4.add(fours, v128.load(rows + band * 4));
    let sum = sumLanes(fours);
    for (; band < end; band++) sum += load<f32>(rows + band * 4);
    store<f32>(sums + frame * 4, sum);
  }
}

/** ln(power·gain + floor) for a multiple of 4 bands, with a gain for each frame. The mean squares are left out. */
export function logBands(logs: usize, rows: usize, gains: usize, frames: i32, bands: i32, floor: f32): void {
  for (let frame = 0; frame < frames; frame++, rows += 4) {
    const gain = v128.load32_splat(gains + frame * 4);
    for (const end = rows + bands * 4; rows < end; rows += 16, logs += 16) {
      v128.store(logs, inline.always(log(mulAdd(v128.load(rows), gain, f32x4.splat(floor)))));
    }
  }
}

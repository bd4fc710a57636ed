import { Resampler } from '../../audio/resampler.js';
import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { kernels } from '../../kernels/bindings.js';
import { fftTables } from '../../kernels/fft.js';
import { dot } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

/** Half a second of impulse response. */
const TAPS = 8192;
const DIRECT_TAPS = 16;
const POINTS = 2 * TAPS;
/** One FFT call convolves eight pieces of a signal: the real and the imaginary part of four lanes. */
const PIECES = 8;
const { twiddles, order } = fftTables(2 * POINTS);

/** A room with a speaker at some place in it. */
export class Room {
  /** The spectrum of its impulse response, real and imaginary parts in turn. */
  readonly #spectrum = new Float32Array(2 * POINTS);

  /** It is made up, unless a recorded impulse response is given. */
  constructor(random: RandomDraws, recorded?: Int16Array) {
    withTemporaries(() => {
      const response = withDirectSound(recorded ? recordedEchoes(recorded, random) : madeUpEchoes(random), random);
      const points = temporary(POINTS * PIECES);
      for (let n = 0; n < TAPS; n++) points[order[n] * PIECES] = response[n] / POINTS;
      kernels.transform(points, twiddles, 2 * POINTS);
      for (let k = 0; k < 2 * POINTS; k++) this.#spectrum[k] = points[4 * k];
    });
  }

  /** The signal as heard in the room, at about the same level. Convolves by overlap-add. */
  reverberate(signal: Float32Array): Float32Array {
    const heard = temporary(signal.length);
    for (let first = 0; first < signal.length; first += PIECES * TAPS) {
      withTemporaries(() => this.#convolve(signal.subarray(first), heard.subarray(first)));
    }
    return heard;
  }

  #convolve(signal: Float32Array, heard: Float32Array): void {
    const points = temporary(POINTS * PIECES);
    for (let n = 0; n < TAPS; n++) {
      for (let piece = 0, at = n; piece < PIECES && at < signal.length; piece++, at += TAPS)
        points[order[n] * PIECES + piece] = signal[at];
    }
    kernels.transform(points, twiddles, 2 * POINTS);
    // The inverse FFT is the forward one with real and imaginary parts swapped before and after.
    const product = temporary(POINTS * PIECES);
    for (let k = 0; k < POINTS; k++) {
      const real = this.#spectrum[2 * k];
      const imaginary = this.#spectrum[2 * k + 1];
      for (let from = k * PIECES, to = order[k] * PIECES, end = from + 4; from < end; from++, to++) {
        product[to + 4] = points[from] * real - points[from + 4] * imaginary;
        product[to] = points[from] * imaginary + points[from + 4] * real;
      }
    }
    kernels.transform(product, twiddles, 2 * POINTS);
    for (let n = 0; n < POINTS; n++) {
      for (let piece = 0, at = n; piece < PIECES && at < heard.length; piece++, at += TAPS)
        heard[at] += product[n * PIECES + (piece ^ 4)];
    }
  }
}

/** Echoes that thicken into noise while they decay, the high frequencies first. */
function madeUpEchoes(random: RandomDraws): Float32Array {
  const decaySeconds = random.logUniform(0.15, 0.9);
  const response = new Float32Array(TAPS);
  let smoothed = 0;
  for (let n = random.below(100) + 10; n < TAPS; n++) {
    const seconds = n / SAMPLE_RATE;
    const density = Math.min(1, 0.02 + (seconds / 0.05) ** 2);
    const echo = random.chance(density) ? random.between(-1, 1) / Math.sqrt(density) : 0;
    smoothed += Math.max(0.3, 0.9 - (1.5 * seconds) / decaySeconds) * (echo - smoothed);
    response[n] = smoothed * 1000 ** (-seconds / decaySeconds);
  }
  return response;
}

/** What follows the direct sound, damped and stretched so that one recording stands for many rooms. */
function recordedEchoes(recorded: Int16Array, random: RandomDraws): Float32Array {
  const direct = recorded.reduce((best, value, at) => (Math.abs(value) > Math.abs(recorded[best]) ? at : best), 0);
  const decaySeconds = random.logUniform(0.4, 3);
  const stretched = new Resampler(random.pick([80, 100, 125]), 100).push(
    Float32Array.from(recorded.subarray(direct, direct + 2 * TAPS)),
  );
  return Float32Array.from({ length: TAPS }, (_, n) =>
    n < DIRECT_TAPS ? 0 : (stretched[n] ?? 0) * 1000 ** (-n / SAMPLE_RATE / decaySeconds),
  );
}

/** Adds the direct sound of a speaker near or far, and keeps the level of what is heard. */
function withDirectSound(echoes: Float32Array, random: RandomDraws): Float32Array {
  const energy = dot(echoes, echoes) + 1e-12;
  const direct = Math.sqrt(energy) / random.gain(-12, 7);
  const scale = 1 / Math.sqrt(energy + direct ** 2);
  return echoes.with(0, direct).map((value) => value * scale);
}

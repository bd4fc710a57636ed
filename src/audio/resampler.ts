import QuickLRU from 'quick-lru';
import { kernels } from '../kernels/bindings.js';
import { unfilledTemporary } from '../kernels/runtime.js';
import { Backlog } from './backlog.js';

/** The filter's length in samples of the lower rate: flat to 0.85 of that rate's Nyquist frequency, −60 dB past it. */
const FILTER_LENGTH = 48;
const CUTOFF = 0.925;
const KAISER_BETA = 5.8;
/** Common rates need fewer phases than this; an odd one is timed to this fraction of a sample. */
const MAX_PHASES = 640;

const cachedFilters = new QuickLRU<string, Float32Array>({ maxSize: 16 });

/** A streaming polyphase resampler for one channel. It holds back half a filter, at most 3 ms. */
export class Resampler {
  readonly #up: number;
  readonly #down: number;
  readonly #taps: number;
  readonly #backlog = new Backlog();
  #filters: Float32Array | undefined;
  /** How far past the backlog's first sample the next output lies, in 1/up of a sample. */
  #position = 0;

  constructor(fromRate: number, toRate: number) {
    const divisor = greatestCommonDivisor(fromRate, toRate);
    this.#up = toRate / divisor;
    this.#down = fromRate / divisor;
    this.#taps = 8 * Math.ceil((FILTER_LENGTH * Math.max(1, fromRate / toRate)) / 8);
  }

  /** Returns a temporary array, or `samples` if there is nothing to do. */
  push(samples: Float32Array): Float32Array {
    const [up, down, taps] = [this.#up, this.#down, this.#taps];
    if (up === down || samples.length === 0) return samples;
    if (!this.#filters) {
      this.#filters = filtersFor(up, down, taps);
      // Centres the filter on the first sample, without the click that zeros would make of a DC offset.
      this.#backlog.append(new Float32Array(taps / 2 - 1).fill(samples[0]));
    }
    const input = this.#backlog.takeWith(samples);
    const count = Math.max(0, Math.ceil(((input.length - taps + 1) * up - this.#position) / down));
    const output = unfilledTemporary(count);
    const phases = this.#filters.length / taps;
    kernels.resample(output, input, this.#filters, count, taps, phases, this.#position, up, down);
    const advance = this.#position + count * down;
    this.#backlog.append(input.subarray(Math.floor(advance / up)));
    this.#position = advance % up;
    return output;
  }
}

/** A Kaiser-windowed sinc for each fractional position, each with a gain of 1. */
function filtersFor(up: number, down: number, taps: number): Float32Array {
  const key = `${up}/${down}`;
  const cached = cachedFilters.get(key);
  if (cached) return cached;
  const phases = Math.min(up, MAX_PHASES);
  const bandwidth = CUTOFF * Math.min(1, up / down);
  const filters = new Float32Array(phases * taps);
  for (let phase = 0; phase < phases; phase++) {
    const filter = filters.subarray(phase * taps, (phase + 1) * taps);
    let gain = 0;
    for (let tap = 0; tap < taps; tap++) {
      const time = tap - (taps / 2 - 1) - phase / phases;
      const angle = Math.PI * bandwidth * time;
      filter[tap] =
        (angle ? Math.sin(angle) / angle : 1) * besselI0(KAISER_BETA * Math.sqrt(1 - ((2 * time) / taps) ** 2));
      gain += filter[tap];
    }
    for (let tap = 0; tap < taps; tap++) filter[tap] /= gain;
  }
  cachedFilters.set(key, filters);
  return filters;
}

function besselI0(x: number): number {
  let sum = 1;
  for (let k = 1, term = 1; k < 16; k++) {
    term *= (x * x) / (4 * k * k);
    sum += term;
  }
  return sum;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

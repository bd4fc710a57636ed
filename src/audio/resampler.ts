import QuickLRU from 'quick-lru';
import { kernels } from '../kernels/bindings.js';
import { paddedToLanes, unfilledTemporary } from '../kernels/runtime.js';
import { Backlog } from './backlog.js';

/** The filter's length in samples of the lower rate: flat to 0.85 of that rate's Nyquist frequency, −60 dB past it. */
const FILTER_LENGTH = 48;
const CUTOFF = 0.925;
const KAISER_BETA = 5.8;
/** Common rates need fewer phases than this; an odd one is timed to this fraction of a sample. */
const MAX_PHASES = 640;

const cachedFilters = new QuickLRU<string, Float32Array>({ maxSize: 16 });

/** A streaming polyphase resampler for one channel. It holds back about half a filter, which is 3 ms at 8 kHz. */
export class Resampler {
  /** Outputs come in pairs, of which there are `up` for every `down` inputs. */
  readonly #up: number;
  readonly #down: number;
  readonly #taps: number;
  /** How many inputs a pair reads: a filter's, and as many more as its second output may lie after its first. */
  readonly #span: number;
  readonly #backlog = new Backlog();
  #filters: Float32Array | undefined;
  /** How far past the backlog's first sample the next pair lies, in 1/up of a sample. */
  #position = 0;

  constructor(fromRate: number, toRate: number) {
    const divisor = greatestCommonDivisor(2 * fromRate, toRate);
    this.#up = toRate / divisor;
    this.#down = (2 * fromRate) / divisor;
    this.#taps = 8 * Math.ceil((FILTER_LENGTH * Math.max(1, fromRate / toRate)) / 8);
    this.#span = paddedToLanes(this.#taps + Math.floor((this.#up - 1 + this.#down / 2) / this.#up));
  }

  /** Returns a temporary array, or `samples` if there is nothing to do. */
  push(samples: Float32Array): Float32Array {
    const [up, down, taps, span] = [this.#up, this.#down, this.#taps, this.#span];
    if (2 * up === down || samples.length === 0) return samples;
    if (!this.#filters) {
      this.#filters = filtersFor(up, down, taps, span);
      // Centres the filter on the first sample, without the click that zeros would make of a DC offset.
      this.#backlog.append(new Float32Array(taps / 2 - 1).fill(samples[0]));
    }
    const input = this.#backlog.takeWith(samples);
    const pairs = Math.max(0, Math.ceil(((input.length - span + 1) * up - this.#position) / down));
    const output = unfilledTemporary(2 * pairs);
    const phases = this.#filters.length / span / 2;
    kernels.resample(output, input, this.#filters, pairs, span, phases, this.#position, up, down);
    const advance = this.#position + pairs * down;
    this.#backlog.append(input.subarray(Math.floor(advance / up)));
    this.#position = advance % up;
    return output;
  }
}

/** The two filters of a pair for each fractional position, laid out as the kernel reads them. */
function filtersFor(up: number, down: number, taps: number, span: number): Float32Array {
  const key = `${up}/${down}`;
  const cached = cachedFilters.get(key);
  if (cached) return cached;
  const phases = Math.min(up, MAX_PHASES);
  const bandwidth = CUTOFF * Math.min(1, (2 * up) / down);
  const filters = new Float32Array(phases * 2 * span);
  for (let phase = 0; phase < phases; phase++) {
    for (const second of [0, 1]) {
      const time = (2 * phase * up + second * down * phases) / (2 * phases * up);
      windowedSinc(taps, bandwidth, time % 1).forEach((weight, tap) => {
        const at = Math.floor(time) + tap;
        filters[2 * (phase * span + (at & ~3)) + 4 * second + (at & 3)] = weight;
      });
    }
  }
  cachedFilters.set(key, filters);
  return filters;
}

/** A Kaiser-windowed sinc with a gain of 1, whose centre lies `fraction` of a sample after the last tap of its first half. */
function windowedSinc(taps: number, bandwidth: number, fraction: number): Float64Array {
  const filter = new Float64Array(taps).map((_, tap) => {
    const time = tap - (taps / 2 - 1) - fraction;
    const angle = Math.PI * bandwidth * time;
    return (angle ? Math.sin(angle) / angle : 1) * besselI0(KAISER_BETA * Math.sqrt(1 - ((2 * time) / taps) ** 2));
  });
  const gain = filter.reduce((sum, weight) => sum + weight);
  return filter.map((weight) => weight / gain);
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

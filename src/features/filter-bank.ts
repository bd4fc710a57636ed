import type { Backlog } from '../audio/backlog.js';
import { kernels } from '../kernels/bindings.js';
import { fftTables } from '../kernels/fft.js';
import { unfilledTemporary } from '../kernels/runtime.js';

/** Every method takes a frame each 10 ms. */
export const FRAMES_PER_SECOND = 100;

export interface FilterBankSettings {
  sampleRate: number;
  /** At most 512 samples, and a multiple of 4. */
  frameSeconds: number;
  preEmphasis: number;
  bands: number;
  lowHertz: number;
  highHertz: number;
  /** Hamming by default. Hann leaks far less into bands that the audio does not reach. */
  window?: 'hann';
}

/** Mel-spaced triangular filters on windowed frames with their mean removed. Read-only, so streams share it. */
export class FilterBank {
  readonly bands: number;
  /** The edges and centres of the filters: band b peaks at index b + 1. */
  readonly edgesHertz: number[];
  readonly #hop: number;
  readonly #size: number;
  readonly #preEmphasis: number;
  readonly #window: Float32Array;
  readonly #twiddles: Float32Array;
  readonly #order: Int32Array;
  readonly #spans: Int32Array;
  readonly #weights: Float32Array;

  constructor({ sampleRate, frameSeconds, preEmphasis, bands, lowHertz, highHertz, window }: FilterBankSettings) {
    const length = Math.round(frameSeconds * sampleRate);
    const size = 2 ** Math.ceil(Math.log2(length));
    const level = window === 'hann' ? 0.5 : 0.54;
    this.bands = bands;
    this.#hop = sampleRate / FRAMES_PER_SECOND;
    this.#size = size;
    this.#preEmphasis = preEmphasis;
    this.#window = Float32Array.from(
      { length },
      (_, n) => level - (1 - level) * Math.cos((2 * Math.PI * n) / (length - 1)),
    );
    ({ twiddles: this.#twiddles, order: this.#order } = fftTables(size));

    const spacing = ((700 + highHertz) / (700 + lowHertz)) ** (1 / (bands + 1));
    this.edgesHertz = Array.from({ length: bands + 2 }, (_, edge) => (700 + lowHertz) * spacing ** edge - 700);
    const edges = this.edgesHertz.map((hertz) => (hertz * size) / sampleRate);
    const weights: number[] = [];
    this.#spans = new Int32Array(2 * bands);
    for (let band = 0; band < bands; band++) {
      const [low, centre, high] = edges.slice(band, band + 3);
      const first = Math.floor(low) + 1;
      const end = Math.min(Math.ceil(high), size / 2);
      this.#spans.set([first, end - first], 2 * band);
      for (let bin = first; bin < end; bin++) {
        weights.push(Math.min((bin - low) / (centre - low), (high - bin) / (high - centre)));
      }
    }
    this.#weights = Float32Array.from(weights);
  }

  /**
   * Uses up the whole frames in `backlog` and then `samples`, and leaves the rest in `backlog`. Each frame gives a
   * temporary row: the power in each band, then the frame's mean square.
   */
  analyse(backlog: Backlog, samples: Float32Array = new Float32Array()): Float32Array {
    const input = backlog.takeWith(samples);
    const length = this.#window.length;
    const frames = Math.max(0, Math.floor((input.length - length) / this.#hop) + 1);
    const rows = unfilledTemporary(frames * (this.bands + 1));
    // biome-ignore format: arrays, then sizes
    kernels.filterBank(
      rows, input, this.#window, this.#twiddles, this.#order, this.#spans, this.#weights,
      frames, this.#hop, length, this.#size, this.bands, this.#preEmphasis,
    );
    backlog.append(input.subarray(frames * this.#hop));
    return rows;
  }
}

import { blend, deinterleave, scatter } from '../kernels/samples.js';

/** A channel is turned over, or back, once its correlation with the others is this clear. Two speakers never reach it. */
const OPPOSED_CORRELATION = 0.5;
/** How long the correlation remembers. */
const MEMORY_SECONDS = 5;

/** Makes one signal of a stream's channels: their mean, with any that is in opposite phase turned over first. */
export class MixDown {
  /** For each channel but the first: its sign, and fading sums of products with the mix of those before it. */
  readonly #polarities: { sign: number; shared: number; mixed: number; own: number }[];

  constructor(
    private readonly channels: number,
    private readonly sampleRate: number,
  ) {
    this.#polarities = Array.from({ length: channels - 1 }, () => ({ sign: 1, shared: 0, mixed: 0, own: 0 }));
  }

  /** Returns a temporary array, or `samples` if there is one channel. */
  push(samples: Float32Array): Float32Array {
    const [mix, ...others] = deinterleave(samples, this.channels);
    if (mix.length === 0) return mix;
    const kept = Math.exp(-mix.length / this.sampleRate / MEMORY_SECONDS);
    others.forEach((own, index) => {
      const polarity = this.#polarities[index];
      const { xx, xy, yy } = scatter(mix, own);
      polarity.mixed = kept * polarity.mixed + xx;
      polarity.shared = kept * polarity.shared + xy;
      polarity.own = kept * polarity.own + yy;
      if (polarity.sign * polarity.shared < -OPPOSED_CORRELATION * Math.sqrt(polarity.mixed * polarity.own)) {
        polarity.sign *= -1;
      }
      const share = 1 / (index + 2);
      blend(1 - share, mix, share * polarity.sign, own);
    });
    return mix;
  }
}

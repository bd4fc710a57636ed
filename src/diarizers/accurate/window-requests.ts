import { temporary } from '../../kernels/runtime.js';
import type { PretrainedNetworks } from '../../pretrained/interface.js';
import { WINDOW_SAMPLES } from '../../pretrained/requests.js';
import type { Span } from './segmentation.js';

/**
 * Sends windows to the segmentation network together. Its LSTM then takes a step in all of them at once, which saves up to
 * a fifth of its time and changes none of its output.
 */
export class WindowRequests {
  readonly #unsent: { span: Span; resolve(answer: Promise<Float32Array>): void }[] = [];

  constructor(
    private readonly networks: PretrainedNetworks,
    private readonly samplesOf: (span: Span) => Float32Array,
  ) {}

  get unsent(): number {
    return this.#unsent.length;
  }

  /** The network's output for a window, which is not worked out before `send`. */
  add(span: Span): Promise<Float32Array> {
    return new Promise((resolve) => this.#unsent.push({ span, resolve }));
  }

  send(): void {
    const windows = this.#unsent.splice(0);
    if (windows.length === 0) return;
    const samples = temporary(windows.length * WINDOW_SAMPLES);
    for (const [index, { span }] of windows.entries())
      samples.set(this.samplesOf(span).subarray(0, WINDOW_SAMPLES), index * WINDOW_SAMPLES);
    const answer = this.networks.segment(samples);
    for (const [index, { resolve }] of windows.entries()) {
      const share = (values: Float32Array) => {
        const length = values.length / windows.length;
        return values.subarray(index * length, (index + 1) * length);
      };
      resolve(answer.then(share));
    }
  }
}

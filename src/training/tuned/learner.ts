import { floorOf, type Layer, type LayerShape } from '../../acoustic/network.js';
import { activate, addPatches, combine, gate, moments, patchesOf } from '../../kernels/layer.js';
import { type Matrix, matrixOf, transposed } from '../../kernels/matrix.js';
import { multiplyQuantised, pack } from '../../kernels/quantised.js';
import { temporary } from '../../kernels/runtime.js';
import { adam, muon, type Optimiser } from './optimisers.js';
import type { RandomDraws } from './random-draws.js';

/** The share of each batch in the running statistics. */
const STATISTICS_MOMENTUM = 0.02;
const MIN_VARIANCE = 1e-5;

/** A layer in training. A rectified one normalises each channel over the batch first (Ioffe and Szegedy, 2015). */
export class LearningLayer {
  readonly weights: Matrix;
  readonly #biases: Float32Array;
  readonly #moveWeights: Optimiser;
  readonly #moveBiases: Optimiser;
  readonly #running: { means: Float32Array; products: Float32Array };
  #batches = 0;
  /** What `backward` needs of the last batch. */
  #last!: {
    inputLength: number;
    patches: Matrix;
    normalised: Float32Array;
    scales: Float32Array;
    output: Float32Array;
  };

  constructor(
    private readonly shape: LayerShape,
    weightDecay: number,
    random: RandomDraws,
  ) {
    const { taps, window, channels } = shape;
    const spread = Math.sqrt((shape.rectified ? 2 : 1) / (taps * window));
    this.weights = matrixOf(
      Float32Array.from({ length: taps * window * channels }, () => spread * random.normal()),
      channels,
    );
    this.#biases = new Float32Array(channels);
    this.#moveWeights = muon(this.weights.values, channels, weightDecay);
    this.#moveBiases = adam(this.#biases);
    this.#running = { means: new Float32Array(channels), products: new Float32Array(channels) };
  }

  forward(input: Float32Array): Float32Array {
    const { shape } = this;
    const patches = patchesOf(input, shape);
    const sums = multiplyQuantised(patches, pack(this.weights));
    const statistics = moments(sums, sums, shape.channels);
    const share = Math.max(STATISTICS_MOMENTUM, 1 / ++this.#batches);
    for (const name of ['means', 'products'] as const) {
      for (const [channel, value] of statistics[name].entries())
        this.#running[name][channel] += share * (value - this.#running[name][channel]);
    }
    const { scales, shifts } = this.#normalisation(statistics);
    const normalised = combine(sums, scales, sums, temporary(shape.channels), sums, shifts);
    const output = temporary(sums.length);
    output.set(normalised);
    this.#last = { inputLength: input.length, patches, normalised, scales, output };
    return activate(output, this.#biases, floorOf(shape));
  }

  /** Takes a step against the loss's gradient by the last output, and returns its gradient by the input if `wanted`. */
  backward(gradient: Float32Array, rate: number, wanted: boolean): Float32Array {
    const { shape } = this;
    const { inputLength, patches, normalised, scales, output } = this.#last;
    gate(gradient, output, floorOf(shape));
    const { means, products } = moments(gradient, normalised, shape.channels);
    if (shape.rectified) {
      // Normalising undoes any change of a channel's mean or spread, so those parts of the gradient go.
      const undone = (parts: Float32Array): Float32Array => parts.map((part, channel) => -part * scales[channel]);
      combine(gradient, scales, gradient, undone(products), normalised, undone(means));
    }
    const errors = matrixOf(gradient, shape.channels);
    const inputGradient = wanted
      ? addPatches(temporary(inputLength), multiplyQuantised(errors, pack(transposed(this.weights))), shape)
      : temporary(0);
    this.#moveWeights(multiplyQuantised(transposed(patches), pack(errors)), rate);
    this.#moveBiases(means, 2 * rate);
    return inputGradient;
  }

  /** The layer with the running statistics folded into its weights. */
  finished(): Layer {
    const { scales, shifts } = this.#normalisation(this.#running);
    return {
      ...this.shape,
      weights: this.weights.values.map((weight, at) => weight * scales[at % this.shape.channels]),
      biases: this.#biases.map((bias, channel) => bias + shifts[channel]),
    };
  }

  #normalisation({ means, products }: ReturnType<typeof moments>): { scales: Float32Array; shifts: Float32Array } {
    const { rectified } = this.shape;
    const scales = means.map((mean, channel) =>
      rectified ? 1 / Math.sqrt(Math.max(0, products[channel] - mean * mean) + MIN_VARIANCE) : 1,
    );
    return { scales, shifts: means.map((mean, channel) => (rectified ? -mean * scales[channel] : 0)) };
  }
}

/** A network in training. `forward` and the `learn` that follows it run among the same temporaries. */
export class Learner {
  readonly #layers: LearningLayer[];

  constructor(shapes: readonly LayerShape[], weightDecay: number, random: RandomDraws) {
    this.#layers = shapes.map((shape) => new LearningLayer(shape, weightDecay, random));
  }

  forward(input: Float32Array): Float32Array {
    return this.#layers.reduce((values, layer) => layer.forward(values), input);
  }

  learn(outputGradient: Float32Array, rate: number): void {
    this.#layers.reduceRight((gradient, layer, index) => layer.backward(gradient, rate, index > 0), outputGradient);
  }

  finished(): Layer[] {
    return this.#layers.map((layer) => layer.finished());
  }
}

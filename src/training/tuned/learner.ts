import { floorOf, type Layer, type LayerShape } from '../../acoustic/network.js';
import { activate, addPatches, combine, gate, moments, patchesOf } from '../../kernels/layer.js';
import { type Matrix, matrixOf, transposed } from '../../kernels/matrix.js';
import { multiplyQuantised, pack } from '../../kernels/quantised.js';
import { temporary, unfilledTemporary, withTemporaries } from '../../kernels/runtime.js';
import { adam, muon, type Optimiser } from './optimisers.js';
import type { RandomDraws } from './random-draws.js';

/** The share of each batch in the running statistics. */
const STATISTICS_MOMENTUM = 0.02;
const MIN_VARIANCE = 1e-5;
/** About the size at which weights settle in training, where decay balances their steps. */
const SETTLED_WEIGHT = 0.07;

/** A layer in training. A rectified one normalises each channel over the batch first (Ioffe and Szegedy, 2015). */
export class LearningLayer {
  readonly weights: Matrix;
  readonly #biases: Float32Array;
  readonly #moveWeights: Optimiser;
  readonly #moveBiases: Optimiser;
  readonly #running: { means: Float32Array; products: Float32Array };
  readonly #batches = new Float32Array(1);
  /** What `backward` needs of the last batch. */
  #last!: {
    inputLength: number;
    patches: Matrix;
    normalised: Float32Array;
    scales: Float32Array;
    output: Float32Array;
  };

  /** Starts from random weights, or from those of a finished layer. */
  constructor(
    private readonly shape: LayerShape | Layer,
    weightDecay: number,
    random: RandomDraws,
  ) {
    const { taps, window, channels } = shape;
    const spread = Math.sqrt((shape.rectified ? 2 : 1) / (taps * window));
    const { weights, biases } =
      'weights' in shape
        ? unfolded(shape)
        : {
            weights: Float32Array.from({ length: taps * window * channels }, () => spread * random.normal()),
            biases: new Float32Array(channels),
          };
    this.weights = matrixOf(weights, channels);
    this.#biases = biases;
    this.#moveWeights = muon(this.weights.values, channels, weightDecay);
    this.#moveBiases = adam(this.#biases);
    this.#running = { means: new Float32Array(channels), products: new Float32Array(channels) };
  }

  get state(): Float32Array[] {
    const { means, products } = this.#running;
    return [...this.#moveWeights.state, ...this.#moveBiases.state, means, products, this.#batches];
  }

  forward(input: Float32Array): Float32Array {
    const { shape } = this;
    const patches = patchesOf(input, shape);
    const sums = multiplyQuantised(patches, pack(this.weights));
    const statistics = moments(sums, sums, shape.channels);
    const share = Math.max(STATISTICS_MOMENTUM, 1 / ++this.#batches[0]);
    for (const name of ['means', 'products'] as const) {
      for (const [channel, value] of statistics[name].entries())
        this.#running[name][channel] += share * (value - this.#running[name][channel]);
    }
    const { scales, shifts } = this.#normalisation(statistics);
    // A finished layer's biases hold the means that normalising now takes away.
    if ('weights' in shape && this.#batches[0] === 1)
      this.#biases.set(this.#biases.map((bias, channel) => bias * scales[channel] - shifts[channel]));
    const normalised = combine(sums, scales, sums, temporary(shape.channels), sums, shifts);
    const output = unfilledTemporary(sums.length);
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
    const inputGradient = temporary(wanted ? inputLength : 0);
    if (wanted)
      withTemporaries(() =>
        addPatches(inputGradient, multiplyQuantised(errors, pack(transposed(this.weights))), shape),
      );
    withTemporaries(() => this.#moveWeights.move(multiplyQuantised(transposed(patches), pack(errors)), rate));
    this.#moveBiases.move(means, 2 * rate);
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

/** Normalising makes the size of a channel's weights free, so they get the size that the learning rates suit. */
function unfolded({ weights, biases, channels, rectified }: Layer): Pick<Layer, 'weights' | 'biases'> {
  const squares = new Float32Array(channels).fill(1e-12);
  for (const [at, weight] of weights.entries()) squares[at % channels] += (weight * weight * channels) / weights.length;
  const scales = squares.map((square) => (rectified ? SETTLED_WEIGHT / Math.sqrt(square) : 1));
  return {
    weights: weights.map((weight, at) => weight * scales[at % channels]),
    biases: biases.map((bias, channel) => bias * scales[channel]),
  };
}

/** A network in training. `forward` and the `learn` that follows it run among the same temporaries. */
export class Learner {
  readonly #layers: LearningLayer[];

  constructor(shapes: readonly (LayerShape | Layer)[], weightDecay: number, random: RandomDraws) {
    this.#layers = shapes.map((shape) => new LearningLayer(shape, weightDecay, random));
  }

  /** Everything that learning changes. */
  get state(): Float32Array[] {
    return this.#layers.flatMap((layer) => layer.state);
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

import { kernels } from '../kernels/bindings.js';
import type { Patching } from '../kernels/layer.js';
import { matrixOf } from '../kernels/matrix.js';
import { pack } from '../kernels/quantised.js';
import { paddedToCacheLine, resident, unfilledTemporary, withTemporaries } from '../kernels/runtime.js';

/** A convolution over time and, where its window is narrower than a row, over frequency. */
export interface LayerShape extends Patching {
  /** Outputs for each place of the window. */
  channels: number;
  /** Whether negative outputs become 0. */
  rectified: boolean;
}

export interface Layer extends LayerShape {
  /** A row of `channels` for each value of a patch. */
  weights: Float32Array;
  biases: Float32Array;
}

/** The width of an output row. */
export function outputsOf({ inputs, window, shift, channels }: LayerShape): number {
  return ((inputs - window) / shift + 1) * channels;
}

/** How many input values give a stack its first output row, and how many more give each further row. */
export function spanOf(layers: readonly LayerShape[]): { first: number; next: number } {
  let [first, next] = [1, 1];
  for (const { taps, dilation, stride } of layers.toReversed()) {
    first = (first - 1) * stride + (taps - 1) * dilation + 1;
    next *= stride;
  }
  return { first: first * layers[0].inputs, next: next * layers[0].inputs };
}

export function floorOf(layer: LayerShape): number {
  return layer.rectified ? 0 : -Infinity;
}

/** A stack of convolutions. Read-only, so streams share it. */
export class Network {
  /** The length of an output row. */
  readonly width: number;
  readonly #packed: Int32Array;
  /** The most values that any layer keeps from one call to the next. */
  readonly #mostKept: number;

  constructor(readonly layers: readonly Layer[]) {
    this.width = outputsOf(layers[layers.length - 1]);
    this.#mostKept = Math.max(...layers.map(keptBy));
    this.#packed = withTemporaries(() => {
      const parts = layers.flatMap(packLayer);
      const packed = new Int32Array(parts.reduce((words, { length }) => words + length, 0));
      let at = 0;
      for (const part of parts) {
        packed.set(part, at);
        at += part.length;
      }
      return packed;
    });
  }

  /** Opens a stream: a function from the next input rows to the output rows that they complete, which are temporary. */
  open(): (rows: Float32Array) => Float32Array {
    const state = new Int32Array(this.layers.reduce((words, layer) => words + 1 + keptBy(layer), 0));
    return (rows) => this.#run(state, rows);
  }

  #run(state: Int32Array, input: Float32Array): Float32Array {
    let rows = input.length / this.layers[0].inputs;
    let most = input.length;
    for (const layer of this.layers) {
      rows = Math.ceil(rows / layer.stride);
      most = Math.max(most, rows * outputsOf(layer));
    }
    const room = unfilledTemporary(this.#mostKept + most);
    const values = room.subarray(this.#mostKept);
    values.set(input);
    const rounded = unfilledTemporary((room.length >> 1) + 8);
    const packed = resident(this.#packed);
    return values.subarray(0, kernels.runNetwork(values, state, rounded, packed, packed.length, input.length));
  }
}

function keptBy({ taps, dilation, inputs }: LayerShape): number {
  return (taps - 1) * dilation * inputs;
}

const HEADER_WORDS = 16;
/** A channel's rounded weights may add up to this much, and their products with any input still fit a 32-bit sum. */
const MAX_LEVELS_PER_CHANNEL = 1e6;
/** So many weights cannot add up to more. */
const SAFE_DEPTH = 512;

/** A layer as kernels/assembly/network.ts reads it, with each part at the start of a cache line. */
function packLayer(layer: Layer): Int32Array[] {
  const { inputs, taps, dilation, stride, window, shift, channels, weights, biases } = layer;
  const leastLevel = taps * window > SAFE_DEPTH ? largestSum(layer) / MAX_LEVELS_PER_CHANNEL : 0;
  const { panels, level } = pack(matrixOf(weights, channels), leastLevel);
  const head = new Int32Array(HEADER_WORDS + paddedToCacheLine(channels));
  const sizes = [inputs, taps, dilation, stride, window, shift, channels, head.length + panels.length];
  const floats = new Float32Array(head.buffer);
  head.set(sizes);
  floats.set([floorOf(layer), level], sizes.length);
  floats.set(biases, HEADER_WORDS);
  return [head, panels];
}

/** The largest sum of the magnitudes of one channel's weights. */
function largestSum({ weights, channels }: Layer): number {
  const sums = new Float64Array(channels);
  for (let at = 0; at < weights.length; at++) sums[at % channels] += Math.abs(weights[at]);
  return Math.max(...sums);
}

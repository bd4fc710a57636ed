import { Backlog } from '../audio/backlog.js';
import { activate, type Patching, patchesOf } from '../kernels/layer.js';
import { matrixOf } from '../kernels/matrix.js';
import { multiplyQuantised, type PackedMatrix, packLasting } from '../kernels/quantised.js';
import { resident, temporary } from '../kernels/runtime.js';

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
  readonly #packed: PackedMatrix[];

  constructor(readonly layers: readonly Layer[]) {
    this.width = outputsOf(layers[layers.length - 1]);
    this.#packed = layers.map(({ weights, channels }) => packLasting(matrixOf(weights, channels)));
  }

  /** Opens a stream: a function from the next input rows to the output rows that they complete, which are temporary. */
  open(): (rows: Float32Array) => Float32Array {
    const backlogs = this.layers.map(() => new Backlog());
    return (rows) => this.layers.reduce((input, _, index) => this.#apply(index, backlogs[index], input), rows);
  }

  #apply(index: number, backlog: Backlog, input: Float32Array): Float32Array {
    const layer = this.layers[index];
    // Only the rows that the next call needs are kept, which makes a stream small.
    let joined = input;
    if (backlog.length > 0) {
      joined = temporary(backlog.length + input.length);
      joined.set(input, backlog.length);
      joined.set(backlog.take(backlog.length));
    }
    const { panels, rows, columns, level } = this.#packed[index];
    const output = multiplyQuantised(patchesOf(joined, layer), { panels: resident(panels), rows, columns, level });
    const used = (output.length / outputsOf(layer)) * layer.stride * layer.inputs;
    if (used < joined.length) backlog.append(joined.subarray(used));
    return activate(output, layer.biases, floorOf(layer));
  }
}

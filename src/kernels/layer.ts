import { kernels } from './bindings.js';
import { type Matrix, matrixOf } from './matrix.js';
import { temporary, unfilledTemporary } from './runtime.js';

// The parts of a network's layer besides its matrix product. Channel counts are multiples of 4.

/** How a convolution reads rows of `inputs` values. */
export interface Patching {
  inputs: number;
  /** A patch takes `taps` rows, `dilation` apart, and the next output row starts `stride` rows later. */
  taps: number;
  dilation: number;
  stride: number;
  /** It takes `window` values of each row (an even number), and the next patch starts `shift` values later. */
  window: number;
  shift: number;
}

/** A row for each patch of `input`: by time, and then by place. */
export function patchesOf(input: Float32Array, patching: Patching): Matrix {
  const { inputs, taps, stride, window, shift } = patching;
  if (taps === 1 && stride === 1 && window === inputs) return matrixOf(input, inputs);
  const steps = stepsOf(input, patching);
  const patches = unfilledTemporary(steps * ((inputs - window) / shift + 1) * taps * window);
  move(patches, input, 0, steps, patching);
  return matrixOf(patches, taps * window);
}

/** The gradient of `patchesOf`: adds each patch to the place in `input` that it came from. */
export function addPatches(input: Float32Array, patches: Float32Array, patching: Patching): Float32Array {
  move(input, patches, 1, stepsOf(input, patching), patching);
  return input;
}

function stepsOf(input: Float32Array, { inputs, taps, dilation, stride }: Patching): number {
  return Math.max(0, Math.floor((input.length / inputs - (taps - 1) * dilation - 1) / stride) + 1);
}

function move(to: Float32Array, from: Float32Array, back: 0 | 1, steps: number, patching: Patching): void {
  const { inputs, taps, dilation, stride, window, shift } = patching;
  const places = (inputs - window) / shift + 1;
  kernels.movePatches(to, from, back, steps, stride * inputs, places, shift, taps, dilation * inputs, window);
}

/** values = max(values + biases, floor), with a bias for each column. */
export function activate(values: Float32Array, biases: Float32Array, floor: number): Float32Array {
  kernels.activate(values, biases, values.length, biases.length, floor);
  return values;
}

/** The gradient of `activate`: zeroes `gradient` where `outputs` sat on the floor. */
export function gate(gradient: Float32Array, outputs: Float32Array, floor: number): void {
  kernels.gate(gradient, outputs, gradient.length, floor);
}

/** For each of `columns`, the mean of x and the mean of x·y. */
export function moments(
  x: Float32Array,
  y: Float32Array,
  columns: number,
): { means: Float32Array; products: Float32Array } {
  const [means, products] = [temporary(columns), temporary(columns)];
  kernels.moments(means, products, x, y, x.length, columns);
  const share = columns / x.length;
  return { means: means.map((sum) => share * sum), products: products.map((sum) => share * sum) };
}

/** result = a·x + b·y + c, with an a, a b and a c for each column. */
export function combine(
  result: Float32Array,
  a: Float32Array,
  x: Float32Array,
  b: Float32Array,
  y: Float32Array,
  c: Float32Array,
): Float32Array {
  kernels.combine(result, a, x, b, y, c, x.length, a.length);
  return result;
}

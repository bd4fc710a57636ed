import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { softmaxColumns } from '../../kernels/mixture.js';
import { temporary } from '../../kernels/runtime.js';
import type { Chance } from './chance.js';

const SHARPNESS = 14;
/** How far one example turns its class's direction at the full rate. */
const CLASS_RATE = 0.6;

/** Softmax over the cosines between a vector and a direction for each class, with a margin on the right class. */
export class MarginLoss {
  readonly #directions: Float32Array;

  constructor(
    classes: number,
    private readonly width: number,
    chance: Chance,
  ) {
    this.#directions = Float32Array.from({ length: classes * width }, () => chance.normal());
    normaliseRows(this.#directions, width);
  }

  /** Turns the directions a step, and returns the mean loss and its gradient by `vectors`, which it normalises. */
  learn(
    vectors: Float32Array,
    classes: number[],
    margin: number,
    rate: number,
  ): { loss: number; gradient: Float32Array } {
    const { width } = this;
    const count = classes.length;
    const lengths = normaliseRows(vectors, width);
    const directions = matrixOf(this.#directions, width);
    const sharpened = matrixOf(
      vectors.map((value) => SHARPNESS * value),
      width,
    );
    const errors = multiply(directions, transposed(sharpened));
    for (const [example, label] of classes.entries()) errors[label * count + example] -= SHARPNESS * margin;
    softmaxColumns(errors, count);
    let loss = 0;
    for (const [example, label] of classes.entries()) loss -= Math.log(errors[label * count + example]--) / count;

    const pull = multiply(transposed(matrixOf(errors, count)), directions);
    const gradient = temporary(vectors.length);
    for (let example = 0, row = 0; example < count; example++, row += width) {
      // A change of length changes no cosine.
      let along = 0;
      for (let at = row; at < row + width; at++) along += pull[at] * vectors[at];
      for (let at = row; at < row + width; at++) gradient[at] = (pull[at] - along * vectors[at]) / lengths[example];
    }
    multiply(
      matrixOf(errors, count),
      matrixOf(
        vectors.map((value) => -CLASS_RATE * rate * value),
        width,
      ),
      this.#directions,
    );
    normaliseRows(this.#directions, width);
    return { loss, gradient };
  }
}

/** Scales each row to length 1, and returns the lengths they had. */
function normaliseRows(values: Float32Array, width: number): Float32Array {
  const lengths = new Float32Array(values.length / width);
  for (let row = 0; row < lengths.length; row++) {
    let energy = 1e-20;
    for (let at = row * width; at < (row + 1) * width; at++) energy += values[at] * values[at];
    lengths[row] = Math.sqrt(energy);
    const scale = 1 / lengths[row];
    for (let at = row * width; at < (row + 1) * width; at++) values[at] *= scale;
  }
  return lengths;
}

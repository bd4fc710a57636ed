import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { softmaxColumns } from '../../kernels/mixture.js';
import { temporary } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

/** Turns cosines into logits. */
export const SCALE = 14;
/** How far one example turns its class's centre at the full rate. */
const CLASS_RATE = 0.6;

/** Additive margin softmax: over the cosines between an embedding and each class's centre, less a margin for the right class. */
export class MarginLoss {
  /** A row of length 1 for each class. */
  readonly centres: Float32Array;

  constructor(
    classes: number,
    private readonly width: number,
    random: RandomDraws,
  ) {
    this.centres = Float32Array.from({ length: classes * width }, () => random.normal());
    normaliseRows(this.centres, width);
  }

  /**
   * Turns the centres a step, and normalises `embeddings`. Returns the mean loss, and the gradient by `embeddings` of the
   * summed loss over `SCALE`; the optimisers ignore such a factor.
   */
  learn(
    embeddings: Float32Array,
    classes: number[],
    margin: number,
    rate: number,
  ): { loss: number; gradient: Float32Array } {
    const { width } = this;
    const count = classes.length;
    const lengths = normaliseRows(embeddings, width);
    const centres = matrixOf(this.centres, width);
    const scaled = matrixOf(
      embeddings.map((value) => SCALE * value),
      width,
    );
    const errors = multiply(centres, transposed(scaled));
    for (const [example, label] of classes.entries()) errors[label * count + example] -= SCALE * margin;
    softmaxColumns(errors, count);
    let loss = 0;
    for (const [example, label] of classes.entries()) loss -= Math.log(errors[label * count + example]--) / count;

    const pull = multiply(transposed(matrixOf(errors, count)), centres);
    const gradient = temporary(embeddings.length);
    for (let example = 0, row = 0; example < count; example++, row += width) {
      // A change of length changes no cosine.
      let along = 0;
      for (let at = row; at < row + width; at++) along += pull[at] * embeddings[at];
      for (let at = row; at < row + width; at++) gradient[at] = (pull[at] - along * embeddings[at]) / lengths[example];
    }
    multiply(
      matrixOf(errors, count),
      matrixOf(
        embeddings.map((value) => -CLASS_RATE * rate * value),
        width,
      ),
      this.centres,
    );
    normaliseRows(this.centres, width);
    return { loss, gradient };
  }
}

/** Scales each row to length 1, and returns the lengths they had. */
export function normaliseRows(values: Float32Array, width: number): Float32Array {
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

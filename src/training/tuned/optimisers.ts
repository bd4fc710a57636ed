import { matrixOf, transposed } from '../../kernels/matrix.js';
import { multiplyQuantised, pack } from '../../kernels/quantised.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';

export interface Optimiser {
  /** Moves the parameters against a gradient. At a `rate` of 1, each moves by about 1. */
  move(gradient: Float32Array, rate: number): void;
  /** The parameters, and all that it remembers of their gradients. */
  state: Float32Array[];
}

const MOMENTUM = 0.9;
const SQUARE_MOMENTUM = 0.99;

/** Adam (Kingma and Ba, 2015). */
export function adam(parameters: Float32Array): Optimiser {
  const means = new Float32Array(parameters.length);
  const squares = new Float32Array(parameters.length);
  const count = new Float32Array(1);
  const move: Optimiser['move'] = (gradient, rate) => {
    const steps = ++count[0];
    const size = (rate * Math.sqrt(1 - SQUARE_MOMENTUM ** steps)) / (1 - MOMENTUM ** steps);
    for (let i = 0; i < parameters.length; i++) {
      // The small terms keep an idle parameter's averages from becoming subnormal, which is slow.
      const mean = MOMENTUM * means[i] + (1 - MOMENTUM) * gradient[i] + 1e-25;
      const square = SQUARE_MOMENTUM * squares[i] + (1 - SQUARE_MOMENTUM) * gradient[i] * gradient[i] + 1e-20;
      means[i] = mean;
      squares[i] = square;
      parameters[i] -= (size * mean) / Math.sqrt(square);
    }
  };
  return { move, state: [parameters, means, squares, count] };
}

/** Muon (Jordan and others, 2024): momentum, with every singular value of the step set to about 1. */
export function muon(weights: Float32Array, columns: number, decay: number): Optimiser {
  const velocity = new Float32Array(weights.length);
  const unit = Math.sqrt(Math.max(columns, weights.length / columns));
  const move: Optimiser['move'] = (gradient, rate) =>
    withTemporaries(() => {
      let step = temporary(weights.length);
      let energy = 1e-30;
      for (let i = 0; i < step.length; i++) {
        velocity[i] = MOMENTUM * velocity[i] + gradient[i] + 1e-25;
        step[i] = gradient[i] + MOMENTUM * velocity[i];
        energy += step[i] * step[i];
      }
      const scale = 1 / Math.sqrt(energy);
      for (let i = 0; i < step.length; i++) step[i] *= scale;
      for (let round = 0; round < 4; round++) step = flattened(step, columns);
      const [kept, size] = [1 - rate * decay, rate * unit];
      for (let i = 0; i < step.length; i++) weights[i] = kept * weights[i] - size * step[i];
    });
  return { move, state: [weights, velocity] };
}

/** One Newton–Schulz round, which takes each singular value s to 3.4445·s − 4.775·s³ + 2.0315·s⁵. */
function flattened(values: Float32Array, columns: number): Float32Array {
  const x = matrixOf(values, columns);
  const tall = x.rows >= columns;
  const size = Math.min(x.rows, columns);
  const gram = matrixOf(
    tall ? multiplyQuantised(transposed(x), pack(x)) : multiplyQuantised(x, pack(transposed(x))),
    size,
  );
  const polynomial = multiplyQuantised(gram, pack(gram));
  for (let i = 0; i < polynomial.length; i++) polynomial[i] = 2.0315 * polynomial[i] - 4.775 * gram.values[i];
  for (let i = 0; i < size; i++) polynomial[i * size + i] += 3.4445;
  return tall
    ? multiplyQuantised(x, pack(matrixOf(polynomial, size)))
    : multiplyQuantised(matrixOf(polynomial, size), pack(x));
}

/** A brief rise to 1, then a straight fall to 0 at the last step. */
export function schedule(step: number, steps: number): number {
  return Math.min(1, (step + 1) / Math.min(60, steps / 4), (1.25 * (steps - step)) / steps);
}

import { matrixOf, multiply, transposed } from '../kernels/matrix.js';
import { bestRows, scoreSelected, softmaxColumns } from '../kernels/mixture.js';
import { expandedWidth, type Frames } from './frames.js';

export const MAX_MIXTURES = 1024;

export interface GmmParameters {
  weights: Float32Array;
  /** A row for each mixture. */
  means: Float32Array;
  variances: Float32Array;
}

/** How a GMM accounts for some frames. */
export interface Alignment {
  logLikelihood: number;
  /** Each mixture's share of each frame: mixtures × `frames.columns`. A temporary array. */
  posteriors: Float32Array;
}

/** An immutable Gaussian mixture model with diagonal covariances. */
export class Gmm implements GmmParameters {
  readonly weights: Float32Array;
  readonly means: Float32Array;
  readonly variances: Float32Array;
  readonly mixtures: number;
  readonly dimensions: number;
  /** For each mixture [μ/σ², −1/2σ², c], whose product with a row of `Frames` is ln w·N(x; μ, σ²). */
  readonly #coefficients: Float32Array;

  constructor({ weights, means, variances }: GmmParameters) {
    this.weights = weights;
    this.means = means;
    this.variances = variances;
    this.mixtures = weights.length;
    const dimensions = means.length / weights.length;
    this.dimensions = dimensions;
    const width = expandedWidth(dimensions);
    const coefficients = new Float32Array(this.mixtures * width);
    for (let m = 0, at = 0; m < this.mixtures; m++) {
      let determinant = 1;
      let distance = 0;
      for (let d = 0; d < dimensions; d++, at++) {
        const precision = 1 / variances[at];
        coefficients[m * width + d] = means[at] * precision;
        coefficients[m * width + dimensions + d] = -precision / 2;
        determinant *= 2 * Math.PI * variances[at];
        distance += means[at] * means[at] * precision;
      }
      coefficients[m * width + 2 * dimensions] = Math.log(weights[m]) - (Math.log(determinant) + distance) / 2;
    }
    this.#coefficients = coefficients;
  }

  align(frames: Frames): Alignment {
    const { values, width } = frames;
    const posteriors = multiply(matrixOf(this.#coefficients, width), transposed(matrixOf(values, width)));
    return { logLikelihood: total(posteriors, frames), posteriors };
  }

  /** The log-likelihood counting only the mixtures that `bestMixtures` chose, with a model that this one came from. */
  scoreOn(selected: Int32Array, frames: Frames): number {
    return total(scoreSelected(selected, this.#coefficients, frames.values, frames.width), frames);
  }
}

/** Each frame's `count` likeliest mixtures. */
export function bestMixtures({ posteriors }: Alignment, frames: Frames, count: number): Int32Array {
  return bestRows(posteriors, frames.columns, Math.min(count, posteriors.length / frames.columns));
}

/** For each mixture a row of [Σγx, Σγx², Σγ], where γ is its share of a frame; added to `sum` if given. */
export function statisticsOf({ posteriors }: Alignment, frames: Frames, sum?: Float32Array): Float32Array {
  return multiply(matrixOf(posteriors, frames.columns), matrixOf(frames.values, frames.width), sum);
}

function total(scores: Float32Array, frames: Frames): number {
  const totals = softmaxColumns(scores, frames.columns);
  let sum = 0;
  for (let frame = 0; frame < frames.count; frame++) sum += totals[frame];
  return sum;
}

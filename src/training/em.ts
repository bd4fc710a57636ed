import { adapt } from '../acoustic/adaptation.js';
import { expandedWidth, Frames } from '../acoustic/frames.js';
import { Gmm, statisticsOf } from '../acoustic/gmm.js';
import type { Random } from '../kernels/random.js';
import { withTemporaries } from '../kernels/runtime.js';

const ROUNDS_PER_SPLIT = 6;
const FINAL_ROUNDS = 12;
/** How far each half of a split mixture moves, in standard deviations. EM is slow to part halves that start closer. */
const SPLIT_DISTANCE = 1;
/** A trace of the old parameters, so that a mixture with no frames keeps them. */
const RELEVANCE = 0.01;
const BATCH_FRAMES = 252;

/**
 * Fits a GMM by EM, from one Gaussian, doubling the mixtures until there are enough. `varianceFloors` has one entry for
 * each dimension of `features`.
 */
export function trainGmm(
  features: Float32Array,
  mixtures: number,
  varianceFloors: Float32Array,
  random: Random,
  onProgress: (share: number) => void = () => {},
): Gmm {
  const dimensions = varianceFloors.length;
  const batches: Frames[] = [];
  for (let at = 0; at < features.length; at += BATCH_FRAMES * dimensions) {
    batches.push(new Frames(features.subarray(at, at + BATCH_FRAMES * dimensions), dimensions));
  }
  const improved = (gmm: Gmm): Gmm => {
    const statistics = new Float32Array(gmm.mixtures * expandedWidth(dimensions));
    for (const frames of batches) withTemporaries(() => statisticsOf(gmm.align(frames), frames, statistics));
    return adapt(gmm, statistics, RELEVANCE, varianceFloors);
  };

  let gmm = improved(
    new Gmm({ weights: Float32Array.of(1), means: new Float32Array(dimensions), variances: varianceFloors }),
  );
  let work = 0;
  while (gmm.mixtures < mixtures) {
    gmm = split(gmm, Math.min(gmm.mixtures, mixtures - gmm.mixtures), random);
    for (let round = gmm.mixtures < mixtures ? ROUNDS_PER_SPLIT : FINAL_ROUNDS; round > 0; round--) {
      gmm = improved(gmm);
      work += gmm.mixtures;
      onProgress(Math.min(1, work / (mixtures * (ROUNDS_PER_SPLIT + FINAL_ROUNDS))));
    }
  }
  return gmm;
}

/** Splits the `count` heaviest mixtures, each along a random diagonal. */
function split(gmm: Gmm, count: number, random: Random): Gmm {
  const { dimensions } = gmm;
  const [weights, means, variances] = [[...gmm.weights], [...gmm.means], [...gmm.variances]];
  const heaviest = [...weights.keys()].sort((a, b) => weights[b] - weights[a]).slice(0, count);
  for (const m of heaviest) {
    weights[m] /= 2;
    weights.push(weights[m]);
    for (let at = m * dimensions; at < (m + 1) * dimensions; at++) {
      const shift = (random() < 0.5 ? -SPLIT_DISTANCE : SPLIT_DISTANCE) * Math.sqrt(variances[at] / dimensions);
      means.push(means[at] + shift);
      means[at] -= shift;
      variances.push(variances[at]);
    }
  }
  return new Gmm({
    weights: Float32Array.from(weights),
    means: Float32Array.from(means),
    variances: Float32Array.from(variances),
  });
}

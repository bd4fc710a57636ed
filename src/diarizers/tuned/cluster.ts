import { dot, type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';

/** A lighter cluster is next to nothing. */
export const SPENT_WEIGHT = 0.5;

/** A weighted sum of embeddings. */
export class Pool {
  readonly sum: Float64Array;
  weight = 0;
  readonly #centroid: Float32Array;
  #stale = false;

  constructor(width: number) {
    this.sum = new Float64Array(width);
    this.#centroid = new Float32Array(width);
  }

  get length(): number {
    const { sum } = this;
    let energy = 1e-12;
    for (let d = 0; d < sum.length; d++) energy += sum[d] * sum[d];
    return Math.sqrt(energy);
  }

  /** The sum at length 1. */
  get centroid(): Float32Array {
    if (this.#stale) {
      const scale = 1 / this.length;
      for (let d = 0; d < this.sum.length; d++) this.#centroid[d] = this.sum[d] * scale;
      this.#stale = false;
    }
    return this.#centroid;
  }

  clear(): this {
    this.sum.fill(0);
    this.weight = 0;
    this.#stale = true;
    return this;
  }

  /** Adds the embedding at `offset`, or with a `sign` of −1 takes it away. */
  add(embeddings: Float32Array | Float64Array, offset: number, weight: number, sign = 1): void {
    const { sum } = this;
    for (let d = 0; d < sum.length; d++) sum[d] += sign * embeddings[offset + d];
    this.weight += sign * weight;
    this.#stale = true;
  }
}

/** Some speech that the accurate preset's speaker model has been asked about, and in time its answer. */
export interface Probe {
  embedding?: Float32Array;
}

/** Some speech of one person, as the sum of its embeddings. Adapting it is adding to it. */
export class Cluster extends Pool {
  /** The weight of it that lies in probes, and the sum of those that have been answered. */
  probedWeight = 0;
  probed: Pool | undefined;

  override clear(): this {
    this.probedWeight = 0;
    this.probed?.clear();
    return super.clear();
  }

  /** Adds so much weight of a probe, or takes it away if the weight is negative. */
  addProbe({ embedding }: Probe, weight: number): void {
    this.probedWeight += weight;
    if (!embedding) return;
    this.probed ??= new Pool(embedding.length);
    this.probed.add(embedding, 0, 1, weight);
  }

  absorb({ sum, weight, probed, probedWeight }: Cluster): this {
    this.add(sum, 0, weight);
    this.probedWeight += probedWeight;
    if (!probed) return this;
    this.probed ??= new Pool(probed.sum.length);
    this.probed.add(probed.sum, 0, probed.weight);
    return this;
  }
}

/** How far a cosine falls short for want of speech, if at `halfKnown` half of a sum's power is the person. */
export function shortfall(weight: number, halfKnown: number): number {
  return Math.sqrt(1 + halfKnown / weight);
}

export interface Match {
  /** The cosine that two clusters would have with endless speech from each: about 1 for one person. */
  similarity: number;
  cosine: number;
}

/** Nothing shows a spent cluster to differ from any other, so its similarity has no bound, and its cosine ranks it. */
export function match(a: Cluster, b: Cluster, settings: Settings, cosine = dot(a.centroid, b.centroid)): Match {
  if (Math.min(a.weight, b.weight) < SPENT_WEIGHT) return { similarity: Infinity, cosine };
  const { halfKnownWhenPicked, probeHalfKnown, probeShare } = settings;
  const similarity = cosine * shortfall(a.weight, halfKnownWhenPicked) * shortfall(b.weight, halfKnownWhenPicked);
  if (!(a.probed && b.probed && Math.min(a.probed.weight, b.probed.weight) > SPENT_WEIGHT / 2))
    return { similarity, cosine };
  const probed =
    dot(a.probed.centroid, b.probed.centroid) *
    shortfall(a.probed.weight, probeHalfKnown) *
    shortfall(b.probed.weight, probeHalfKnown);
  return { similarity: similarity + probeShare * (probed - similarity), cosine };
}

/** Sorts the closest last. */
export function byCloseness(a: Match, b: Match): number {
  return a.similarity - b.similarity || a.cosine - b.cosine;
}

export type Pair<Kind> = Match & { earlier: Kind; later: Kind };

export function closestPair<Kind extends Cluster>(clusters: readonly Kind[], settings: Settings): Pair<Kind> {
  return withTemporaries(() => {
    const centroids = centroidsOf(clusters);
    const cosines = multiply(centroids, transposed(centroids));
    let best = { earlier: clusters[0], later: clusters[0], similarity: -Infinity, cosine: -1 };
    for (let later = 1; later < clusters.length; later++) {
      for (let earlier = 0; earlier < later; earlier++) {
        const found = match(clusters[earlier], clusters[later], settings, cosines[later * clusters.length + earlier]);
        if (byCloseness(found, best) > 0) best = { earlier: clusters[earlier], later: clusters[later], ...found };
      }
    }
    return best;
  });
}

/**
 * Agglomerative clustering: yields the closest pair for as long as it reaches the threshold for that many clusters, or
 * there are more than `most`. The caller merges each pair, which takes one of them out of `clusters`.
 */
export function* agglomerate<Kind extends Cluster>(
  clusters: readonly Kind[],
  threshold: (count: number) => number,
  most: number,
  settings: Settings,
): Generator<Pair<Kind>> {
  while (clusters.length > 1) {
    const pair = closestPair(clusters, settings);
    if (pair.similarity < threshold(clusters.length) && clusters.length <= most) return;
    yield pair;
  }
}

/** A row for each cluster, among the temporaries. */
export function centroidsOf(clusters: readonly Cluster[]): Matrix {
  const width = clusters[0].sum.length;
  const centroids = temporary(clusters.length * width);
  for (let index = 0; index < clusters.length; index++) centroids.set(clusters[index].centroid, index * width);
  return matrixOf(centroids, width);
}

import { dot, type Matrix, matrixOf } from '../../kernels/matrix.js';
import { temporary } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';

/** A lighter cluster is next to nothing. */
export const SPENT_WEIGHT = 0.5;

export function weightOf(parts: readonly { weight: number }[]): number {
  return parts.reduce((sum, { weight }) => sum + weight, 0);
}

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

  /** Adds the embedding at `offset`, `sign` times: −1 takes it away. */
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
  askedWeight = 0;
  probed: Pool | undefined;

  get probedWeight(): number {
    return this.probed?.weight ?? 0;
  }

  override clear(): this {
    this.askedWeight = 0;
    this.probed?.clear();
    return super.clear();
  }

  /** Adds so much weight of a probe, or takes it away if the weight is negative. */
  addProbe({ embedding }: Probe, weight: number): void {
    this.askedWeight += weight;
    if (!embedding) return;
    this.probed ??= new Pool(embedding.length);
    this.probed.add(embedding, 0, 1, weight);
  }

  absorb({ sum, weight, probed, askedWeight }: Cluster): this {
    this.add(sum, 0, weight);
    this.askedWeight += askedWeight;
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

interface Weights {
  weight: number;
  probedWeight: number;
}

export function isProbed({ probedWeight }: Weights): boolean {
  return probedWeight >= SPENT_WEIGHT / 2;
}

/**
 * About the cosine that two clusters would have with endless speech from each, which is near 1 for one person. Where both
 * have been probed, the large speaker model has most of the say.
 */
export function similarityOf(a: Weights, b: Weights, cosine: number, probedCosine: number, settings: Settings): number {
  const { halfKnownWhenPicked, probeHalfKnown, probeShare } = settings;
  const raised = (weight: number, halfKnown: number): number => shortfall(Math.max(SPENT_WEIGHT, weight), halfKnown);
  const own = cosine * raised(a.weight, halfKnownWhenPicked) * raised(b.weight, halfKnownWhenPicked);
  if (!isProbed(a) || !isProbed(b)) return own;
  const probed = probedCosine * raised(a.probedWeight, probeHalfKnown) * raised(b.probedWeight, probeHalfKnown);
  return own + probeShare * (probed - own);
}

/** The same of two clusters. Nothing shows a spent cluster to differ from any other. */
export function match(a: Cluster, b: Cluster, settings: Settings): number {
  if (Math.min(a.weight, b.weight) < SPENT_WEIGHT) return Infinity;
  const probedCosine = a.probed && b.probed ? dot(a.probed.centroid, b.probed.centroid) : 0;
  return similarityOf(a, b, dot(a.centroid, b.centroid), probedCosine, settings);
}

/** Each cluster with the one that is most like it, and no pair twice. */
export function nearestPairs(clusters: readonly Cluster[], settings: Settings): [Cluster, Cluster][] {
  const nearest = clusters.map((cluster) => {
    const matches = clusters.map((other) => (other === cluster ? -Infinity : match(cluster, other, settings)));
    return matches.indexOf(Math.max(...matches));
  });
  return nearest.flatMap((other, index): [Cluster, Cluster][] =>
    other <= index && nearest[other] === index ? [] : [[clusters[index], clusters[other]]],
  );
}

/** A row for each cluster, among the temporaries. */
export function centroidsOf(clusters: readonly Cluster[]): Matrix {
  const width = clusters[0].sum.length;
  const centroids = temporary(clusters.length * width);
  for (let index = 0; index < clusters.length; index++) centroids.set(clusters[index].centroid, index * width);
  return matrixOf(centroids, width);
}

import { bestPath } from '../../acoustic/best-path.js';
import { Backlog } from '../../audio/backlog.js';
import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';
import { Cluster, centroidsOf } from './cluster.js';
import type { Speech, Subsegment } from './voice-activity.js';

/** Subsegments from `first` up to `end`. */
export interface Stretch {
  first: number;
  end: number;
}

/** The subsegments whose labels may still change, each with its cluster. Clusters also hold all that was settled. */
export class Assignment {
  readonly subsegments: (Subsegment & { cluster: Cluster })[] = [];
  /** In order of creation. */
  readonly clusters: Cluster[];
  readonly #embeddings = new Backlog();
  #provisional = 0;

  constructor(
    readonly width: number,
    readonly settings: Settings,
  ) {
    this.clusters = [new Cluster(width)];
  }

  /** Takes new subsegments in place of the provisional ones. They start in the cluster that spoke last. */
  extend({ subsegments, embeddings, firstProvisional }: Speech): void {
    const { width } = this;
    const cluster = this.subsegments.at(-1)?.cluster ?? this.clusters[0];
    const kept = this.subsegments.length - this.#provisional;
    const old = this.#embeddings.values;
    for (const [index, dropped] of this.subsegments.splice(kept).entries())
      dropped.cluster.add(old, (kept + index) * width, dropped.weight, -1);
    this.#embeddings.truncate(kept * width);
    this.#embeddings.append(embeddings);
    for (const [index, { start, end, weight, overlap, loudest, faint }] of subsegments.entries()) {
      this.subsegments.push({ start, end, weight, overlap, loudest, faint, cluster });
      cluster.add(embeddings, index * width, weight);
    }
    this.#provisional = subsegments.length - firstProvisional;
  }

  /** The subsegments that end after `time`. */
  since(time: number): Stretch {
    return { first: this.subsegments.findLastIndex(({ end }) => end <= time) + 1, end: this.subsegments.length };
  }

  /** Forgets the subsegments that end by `time`. Their clusters keep them. */
  settle(time: number): void {
    const { length } = this.subsegments.splice(0, this.since(time).first);
    this.#embeddings.take(length * this.width);
  }

  /**
   * Takes all weight from the subsegments that have proved to be talk in the background. The voice activity network
   * passes over such talk too, but only once it has heard someone speak up close.
   */
  discountMurmur({ first, end }: Stretch): void {
    const embeddings = this.#embeddings.values;
    const { subsegments, width, settings } = this;
    for (let index = first, later = first; index < end; index++) {
      const one = subsegments[index];
      while (later + 1 < end && subsegments[later + 1].start < one.end + settings.murmurSeconds) later++;
      if (!one.faint || one.loudest > subsegments[later].loudest - settings.murmurDecibels) continue;
      one.cluster.add(embeddings, index * width, one.weight, -1);
      embeddings.fill(0, index * width, (index + 1) * width);
      one.weight = 0;
    }
  }

  /** Makes `cluster`, which no subsegment belongs to, the sum of a stretch. */
  sumInto(cluster: Cluster, { first, end }: Stretch): Cluster {
    cluster.clear();
    const embeddings = this.#embeddings.values;
    for (let index = first; index < end; index++)
      cluster.add(embeddings, index * this.width, this.subsegments[index].weight);
    return cluster;
  }

  /** Puts the subsegments from `first` on in these clusters, and returns whether that moved any. */
  assign(first: number, clusters: readonly Cluster[]): boolean {
    const embeddings = this.#embeddings.values;
    let changed = false;
    for (let index = first; index < first + clusters.length; index++) {
      const one = this.subsegments[index];
      const cluster = clusters[index - first];
      if (one.cluster === cluster) continue;
      one.cluster.add(embeddings, index * this.width, one.weight, -1);
      cluster.add(embeddings, index * this.width, one.weight);
      one.cluster = cluster;
      changed = true;
    }
    return changed;
  }

  merge(cluster: Cluster, into: Cluster): void {
    into.add(cluster.sum, 0, cluster.weight);
    for (const one of this.subsegments) if (one.cluster === cluster) one.cluster = into;
    this.clusters.splice(this.clusters.indexOf(cluster), 1);
  }

  /** How well a stretch fits some clusters: a row for each subsegment, which holds about its weight for its own. */
  fits({ first, end }: Stretch, clusters: readonly Cluster[]): Float32Array {
    const embeddings = this.#embeddings.values.subarray(first * this.width, end * this.width);
    return multiply(matrixOf(embeddings, this.width), transposed(centroidsOf(clusters)));
  }

  /** Assigns a stretch afresh among `clusters` by Viterbi decoding, which also adapts them. Returns whether any moved. */
  decode(stretch: Stretch, clusters: readonly Cluster[] = this.clusters): boolean {
    if (clusters.length === 1) return false;
    return withTemporaries(() => {
      const { subsegments } = this;
      const { halfKnown, fullPauseSeconds, changeCost, changeCostAfterPause } = this.settings;
      const { first, end } = stretch;
      const scores = this.fits(stretch, clusters);
      // The cosine to expect between each centroid and the person's true one.
      const sureness = temporary(clusters.length);
      for (let state = 0; state < clusters.length; state++) {
        const weight = Math.max(0, clusters[state].weight);
        sureness[state] = Math.sqrt(weight / (weight + halfKnown));
      }
      const costs = temporary(end - first);
      for (let index = first, at = 0; index < end; index++) {
        const { start, weight } = subsegments[index];
        const pause = index > 0 ? Math.min(1, (start - subsegments[index - 1].end) / fullPauseSeconds) : 1;
        costs[index - first] = changeCost + pause * (changeCostAfterPause - changeCost);
        // The log-likelihood under a Gaussian about the expected centroid, which is shorter for a cluster little known.
        for (let state = 0; state < sureness.length; state++, at++)
          scores[at] = sureness[state] * (scores[at] - (sureness[state] * weight) / 2);
      }
      const before = first > 0 ? clusters.indexOf(subsegments[first - 1].cluster) : -1;
      return this.assign(
        first,
        bestPath(scores, clusters.length, costs, before).map((state) => clusters[state]),
      );
    });
  }
}

import { bestPath } from '../../acoustic/best-path.js';
import { Backlog } from '../../audio/backlog.js';
import { dot, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';
import { Cluster, centroidsOf, type Pool, type Probe, SPENT_WEIGHT, shortfall } from './cluster.js';
import type { Speech, Subsegment } from './voice-activity.js';

/** Subsegments from `first` up to `end`. */
export interface Stretch {
  first: number;
  end: number;
}

export type Assigned = Subsegment & { cluster: Cluster; probe: Probe | undefined };

/** The subsegments whose labels may still change, each with its cluster. Clusters also hold all that was settled. */
export class Assignment {
  readonly subsegments: Assigned[] = [];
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

  /** Takes new subsegments in place of the provisional ones. Each goes on from the one that held its time, or the last. */
  extend({ subsegments, embeddings, firstProvisional }: Speech): void {
    const kept = this.subsegments.length - this.#provisional;
    const last = this.subsegments.at(-1)?.cluster ?? this.clusters[0];
    for (let index = kept; index < this.subsegments.length; index++) this.#count(index, -1);
    const dropped = this.subsegments.splice(kept);
    this.#embeddings.truncate(kept * this.width);
    this.#embeddings.append(embeddings);
    let next = 0;
    for (const { start, end, weight, overlap } of subsegments) {
      const middle = (start + end) / 2;
      while (dropped[next]?.end <= middle) next++;
      const before = dropped.at(next);
      const probe = before && before.start <= middle ? before.probe : undefined;
      this.subsegments.push({ start, end, weight, overlap, cluster: before?.cluster ?? last, probe });
      this.#count(this.subsegments.length - 1, 1);
    }
    this.#provisional = subsegments.length - firstProvisional;
  }

  /** Notes that these subsegments make up a probe. */
  mark(parts: readonly Assigned[], probe: Probe): void {
    for (const one of parts) {
      one.probe = probe;
      one.cluster.addProbe(probe, one.weight);
    }
  }

  /** Takes the answer to a probe of the speech since `time`, and returns where its subsegments are. */
  answer(probe: Probe, embedding: Float32Array, time: number): Stretch[] {
    const { first, end } = this.since(time);
    const found: Stretch[] = [];
    const asked = { ...probe };
    probe.embedding = embedding;
    for (let index = first; index < end; index++) {
      const one = this.subsegments[index];
      if (one.probe !== probe) continue;
      one.cluster.addProbe(asked, -one.weight);
      one.cluster.addProbe(probe, one.weight);
      found.push({ first: index, end: index + 1 });
    }
    return found;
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

  /** A copy of some clusters with some of their subsegments, to try things on. */
  copyOf(clusters: readonly Cluster[], indices: readonly number[]): Assignment {
    const { width } = this;
    const copy = new Assignment(width, this.settings);
    copy.clusters.splice(0, 1, ...clusters.map((cluster) => new Cluster(width).absorb(cluster)));
    for (const index of indices) {
      const one = this.subsegments[index];
      copy.subsegments.push({ ...one, cluster: copy.clusters[clusters.indexOf(one.cluster)] });
      copy.#embeddings.append(this.#embeddings.values.subarray(index * width, (index + 1) * width));
    }
    return copy;
  }

  /** Makes `cluster`, which no subsegment belongs to, the sum of a stretch. */
  sumInto<Kind extends Pool>(cluster: Kind, { first, end }: Stretch): Kind {
    cluster.clear();
    const embeddings = this.#embeddings.values;
    for (let index = first; index < end; index++)
      cluster.add(embeddings, index * this.width, this.subsegments[index].weight);
    return cluster;
  }

  /** Puts the subsegments from `first` on in these clusters, and returns whether that moved any. */
  assign(first: number, clusters: readonly Cluster[]): boolean {
    let changed = false;
    for (let index = first; index < first + clusters.length; index++) {
      const one = this.subsegments[index];
      const cluster = clusters[index - first];
      if (one.cluster === cluster) continue;
      this.#count(index, -1);
      one.cluster = cluster;
      this.#count(index, 1);
      changed = true;
    }
    return changed;
  }

  merge(cluster: Cluster, into: Cluster): void {
    into.absorb(cluster);
    for (const one of this.subsegments) if (one.cluster === cluster) one.cluster = into;
    this.clusters.splice(this.clusters.indexOf(cluster), 1);
  }

  /** How well a stretch fits some clusters: a row for each subsegment, which holds about its weight for its own. */
  fits({ first, end }: Stretch, clusters: readonly Cluster[]): Float32Array {
    const embeddings = this.#embeddings.values.subarray(first * this.width, end * this.width);
    return multiply(matrixOf(embeddings, this.width), transposed(centroidsOf(clusters)));
  }

  /** Assigns a stretch afresh among `clusters`, which also adapts them. Returns whether any subsegment moved. */
  decode(stretch: Stretch, clusters: readonly Cluster[] = this.clusters): boolean {
    return clusters.length > 1 && this.assign(stretch.first, this.likeliest(stretch, clusters));
  }

  /** The likeliest cluster for each subsegment of a stretch, by Viterbi decoding. `bonuses` are added to the scores. */
  likeliest<Kind extends Cluster>(stretch: Stretch, clusters: readonly Kind[], bonuses?: Float32Array): Kind[] {
    return withTemporaries(() => {
      const { subsegments } = this;
      const { halfKnown } = this.settings;
      const { first, end } = stretch;
      const scores = this.fits(stretch, clusters);
      // The cosine to expect between each centroid and the person's true one.
      const sureness = temporary(clusters.length);
      for (let state = 0; state < clusters.length; state++)
        sureness[state] = 1 / shortfall(Math.max(0, clusters[state].weight), halfKnown);
      const costs = temporary(end - first);
      const probeScores = new Map<Probe, number[]>();
      for (let index = first, at = 0; index < end; index++, at += clusters.length) {
        const { weight, probe } = subsegments[index];
        costs[index - first] = this.changeCostAt(index);
        // The log-likelihood under a Gaussian about the expected centroid, which is shorter for a cluster little known.
        for (let state = 0; state < sureness.length; state++)
          scores[at + state] = sureness[state] * (scores[at + state] - (sureness[state] * weight) / 2);
        if (!probe?.embedding) continue;
        const own = probeScores.get(probe) ?? this.#scoresOf(probe.embedding, clusters);
        probeScores.set(probe, own);
        for (let state = 0; state < own.length; state++) scores[at + state] += weight * own[state];
      }
      if (bonuses) for (let at = 0; at < scores.length; at++) scores[at] += bonuses[at];
      const before = first > 0 ? clusters.indexOf(subsegments[first - 1].cluster as Kind) : -1;
      return bestPath(scores, clusters.length, costs, before).map((state) => clusters[state]);
    });
  }

  /** What it costs for a subsegment to be of another cluster than the one before. */
  changeCostAt(index: number): number {
    const { subsegments } = this;
    const { fullPauseSeconds, changeCost, changeCostAfterPause } = this.settings;
    const pause =
      index > 0 ? Math.min(1, (subsegments[index].start - subsegments[index - 1].end) / fullPauseSeconds) : 1;
    return changeCost + pause * (changeCostAfterPause - changeCost);
  }

  /** What each second of a probe adds to each cluster's score. It is silent on a cluster that has no probes. */
  #scoresOf(embedding: Float32Array, clusters: readonly Cluster[]): number[] {
    const { probeHalfKnown, probeSay, probeFits } = this.settings;
    return clusters.map(({ probed }) =>
      probed && probed.weight > SPENT_WEIGHT / 2
        ? probeSay *
          (Math.min(probeFits, dot(embedding, probed.centroid) * shortfall(probed.weight, probeHalfKnown)) -
            probeFits / 2)
        : 0,
    );
  }

  /** Adds a subsegment to its cluster, or with a `sign` of −1 takes it away. */
  #count(index: number, sign: 1 | -1): void {
    const { cluster, weight, probe } = this.subsegments[index];
    cluster.add(this.#embeddings.values, index * this.width, weight, sign);
    if (probe) cluster.addProbe(probe, sign * weight);
  }
}

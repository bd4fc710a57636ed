import { type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';
import type { Assigned } from './assignment.js';
import { type Cluster, type Pool, SPENT_WEIGHT, similarityOf } from './cluster.js';
import type { Whitening } from './whitening.js';

/** Two groups of clusters, as a rule sees them. */
export interface Pair {
  similarity: number;
  lighter: number;
  heavier: number;
  /** The heaviest cluster of each. */
  leaders: [Cluster, Cluster];
}

/** By how much a pair passes for one while there are `count` groups. The best pair is joined if that is over 0. */
export type Rule = (pair: Pair, count: number) => number;

/** What the recording itself shows of whether two clusters are one person. */
export interface Evidence {
  whitening: Whitening;
  /** In order of time. */
  subsegments: readonly Assigned[];
}

/** A change of cluster across a shorter pause than this is within speech. */
const PAUSE_SECONDS = 0.1;
/** So many changes that say nothing are counted in, so that one or two do not decide. */
const PRIOR_CHANGES = 2;

/** A number for every two groups, which adds up as groups are joined. */
class Table {
  constructor(
    private readonly size: number,
    private readonly values = temporary(size * size),
  ) {}

  static ofProducts(sums: Matrix): Table {
    return new Table(sums.rows, multiply(sums, transposed(sums)));
  }

  at(a: number, b: number): number {
    return this.values[a * this.size + b];
  }

  count(a: number, b: number): void {
    this.values[a * this.size + b]++;
    this.values[b * this.size + a]++;
  }

  cosine(a: number, b: number): number {
    return this.at(a, b) / Math.sqrt(Math.abs(this.at(a, a) * this.at(b, b)) + 1e-12);
  }

  join(from: number, into: number): void {
    const { values, size } = this;
    for (let other = 0; other < size; other++) values[into * size + other] += values[from * size + other];
    for (let other = 0; other < size; other++) values[other * size + into] += values[other * size + from];
  }
}

/** How often each two clusters follow one another within speech, and how often after a pause. */
function changesIn(subsegments: readonly Assigned[], clusters: readonly Cluster[]): [Table, Table] {
  const [within, paused] = [new Table(clusters.length), new Table(clusters.length)];
  for (let index = 1; index < subsegments.length; index++) {
    const [before, { start, cluster }] = [subsegments[index - 1], subsegments[index]];
    if (cluster === before.cluster) continue;
    const table = start - before.end < PAUSE_SECONDS ? within : paused;
    table.count(clusters.indexOf(before.cluster), clusters.indexOf(cluster));
  }
  return [within, paused];
}

function sumsOf(pools: (Pool | undefined)[]): Matrix {
  const width = pools.find(Boolean)?.sum.length ?? 1;
  const sums = temporary(pools.length * width);
  for (const [row, pool] of pools.entries()) if (pool) sums.set(pool.sum, row * width);
  return matrixOf(sums, width);
}

/**
 * Agglomerative clustering. It joins the best pair by the first of `rules` that passes any, until none does, and returns
 * the groups in the order of their first clusters.
 */
export function agglomerate(
  clusters: readonly Cluster[],
  rules: readonly Rule[],
  settings: Settings,
  evidence?: Evidence,
): Cluster[][] {
  if (clusters.length === 1) return [[clusters[0]]];
  return withTemporaries(() => {
    const sums = sumsOf([...clusters]);
    const own = Table.ofProducts(evidence?.whitening.apply(sums) ?? sums);
    const probed = Table.ofProducts(sumsOf(clusters.map((cluster) => cluster.probed)));
    const [within, paused] = changesIn(evidence?.subsegments ?? [], clusters);
    const groups = clusters.map((cluster, index) => ({
      index,
      members: [cluster],
      leader: cluster,
      weight: Math.max(1e-3, cluster.weight),
      probedWeight: cluster.probedWeight,
      /** With each earlier group, by its index. */
      pairs: [] as Pair[],
    }));
    type Group = (typeof groups)[number];
    const compare = (a: Group, b: Group): void => {
      // People mostly take turns at pauses, whereas one person's clusters follow each other in the middle of speech.
      const [unbroken, broken] = [within.at(a.index, b.index), paused.at(a.index, b.index)];
      const bonus = (settings.changeSay * (unbroken - broken)) / (unbroken + broken + PRIOR_CHANGES);
      const [earlier, later] = a.index < b.index ? [a, b] : [b, a];
      later.pairs[earlier.index] = {
        similarity: similarityOf(a, b, own.cosine(a.index, b.index), probed.cosine(a.index, b.index), settings, bonus),
        lighter: Math.min(a.weight, b.weight),
        heavier: Math.max(a.weight, b.weight),
        leaders: [earlier.leader, later.leader],
      };
    };
    // Nothing shows a spent cluster to differ from any other.
    const allRules: Rule[] = [({ similarity, lighter }) => (lighter < SPENT_WEIGHT ? 10 + similarity : 0), ...rules];
    const choose = (): [Group, Group] | undefined => {
      for (const rule of allRules) {
        let [best, chosen]: [number, [Group, Group] | undefined] = [0, undefined];
        for (let later = 1; later < groups.length; later++) {
          for (let earlier = 0; earlier < later; earlier++) {
            const lead = rule(groups[later].pairs[groups[earlier].index], groups.length);
            if (lead > best) [best, chosen] = [lead, [groups[earlier], groups[later]]];
          }
        }
        if (chosen) return chosen;
      }
      return undefined;
    };

    for (const [index, group] of groups.entries()) for (const other of groups.slice(0, index)) compare(group, other);
    for (let chosen = choose(); chosen; chosen = choose()) {
      const [into, from] = chosen;
      for (const table of [own, probed, within, paused]) table.join(from.index, into.index);
      into.members.push(...from.members);
      into.weight += from.weight;
      into.probedWeight += from.probedWeight;
      if (from.leader.weight > into.leader.weight) into.leader = from.leader;
      groups.splice(groups.indexOf(from), 1);
      for (const other of groups) if (other !== into) compare(into, other);
    }
    return groups.map(({ members }) => members);
  });
}

import { type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';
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

/** The products between every two of some sums, which stay true as sums are joined. */
class Products {
  readonly #values: Float32Array;
  readonly #size: number;

  constructor(sums: Matrix) {
    this.#size = sums.rows;
    this.#values = multiply(sums, transposed(sums));
  }

  cosine(a: number, b: number): number {
    const [values, size] = [this.#values, this.#size];
    return values[a * size + b] / Math.sqrt(Math.abs(values[a * size + a] * values[b * size + b]) + 1e-12);
  }

  join(from: number, into: number): void {
    const [values, size] = [this.#values, this.#size];
    for (let other = 0; other < size; other++) values[into * size + other] += values[from * size + other];
    for (let other = 0; other < size; other++) values[other * size + into] += values[other * size + from];
  }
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
  whitening?: Whitening,
): Cluster[][] {
  if (clusters.length === 1) return [[clusters[0]]];
  return withTemporaries(() => {
    const sums = sumsOf([...clusters]);
    const own = new Products(whitening?.apply(sums) ?? sums);
    const probed = new Products(sumsOf(clusters.map((cluster) => cluster.probed)));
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
      const [earlier, later] = a.index < b.index ? [a, b] : [b, a];
      later.pairs[earlier.index] = {
        similarity: similarityOf(a, b, own.cosine(a.index, b.index), probed.cosine(a.index, b.index), settings),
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
      for (const products of [own, probed]) products.join(from.index, into.index);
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

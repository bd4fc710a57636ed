import { withTemporaries } from '../../kernels/runtime.js';
import type { Assignment, Stretch } from './assignment.js';
import { type Cluster, match } from './cluster.js';

// The ways to pick speech that may be someone new. `spare` is a cluster to work in.

/** The end of `field`, unless it is plainly of a well-known cluster. */
export function latestSpeech(assignment: Assignment, field: Stretch, spare: Cluster): Stretch[] {
  const { subsegments, clusters, settings } = assignment;
  const seed = { first: field.end, end: field.end };
  for (let weight = 0; seed.first > field.first && weight < settings.seedWeight; )
    weight += subsegments[--seed.first].weight;
  const latest = assignment.sumInto(spare, seed);
  const plainly = settings.sameCluster + settings.plainlyKnownMargin;
  const known = clusters.some((one) => one.weight > 8 * latest.weight && match(one, latest, settings) > plainly);
  return known ? [] : [seed];
}

/** About a second of one cluster, and less than half of it, at the widest angle from its centroid. */
export function worstFit(assignment: Assignment, field: Stretch, spare: Cluster): Stretch[] {
  const { subsegments, settings } = assignment;
  const { first, end } = field;
  const clusters = [...new Set(subsegments.slice(first, end).map(({ cluster }) => cluster))];
  if (clusters.length === 0) return [];
  return withTemporaries(() => {
    const fits = assignment.fits(field, clusters);
    let worst: (Stretch & { cosine: number }) | undefined;
    for (let from = first; from < end; from += 2) {
      const { cluster } = subsegments[from];
      const column = clusters.indexOf(cluster);
      let to = from;
      let weight = 0;
      let fit = 0;
      for (; to < end && subsegments[to].cluster === cluster && weight < 1.5 * settings.seedWeight; to++) {
        weight += subsegments[to].weight;
        fit += fits[(to - first) * clusters.length + column];
      }
      if (weight < settings.seedWeight || 2 * weight > cluster.weight) continue;
      const cosine = fit / assignment.sumInto(spare, { first: from, end: to }).length;
      if (!worst || cosine < worst.cosine) worst = { first: from, end: to, cosine };
    }
    return worst ? [worst] : [];
  });
}

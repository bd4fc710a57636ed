import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Assignment, Stretch } from './assignment.js';
import { Cluster, match } from './cluster.js';

// The ways to pick speech that may be someone new. `spare` is a cluster to work in.

/** A piece has about this weight, unless a pause ends it. */
const PIECE_WEIGHT = 1.5;
const PIECE_PAUSE_SECONDS = 0.5;
const POWER_ROUNDS = 8;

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

/**
 * Cuts what a cluster holds of `field` across the direction in which it varies most, and returns the lesser side. If
 * the cluster is two people who are too alike for one second of either to stand out, that is about one of them.
 */
export function lesserHalf(assignment: Assignment, cluster: Cluster, field: Stretch): Stretch[] {
  const { width } = assignment;
  const pieces = piecesOf(assignment, field).filter((piece) => piece.cluster === cluster);
  if (pieces.length < 4) return [];
  return withTemporaries(() => {
    const spare = new Cluster(width);
    const rows = matrixOf(temporary(pieces.length * width), width);
    for (const [row, piece] of pieces.entries()) {
      const { sum } = assignment.sumInto(spare, piece);
      // Over the root of its weight, every piece is about as noisy.
      for (let d = 0; d < width; d++)
        rows.values[row * width + d] =
          (sum[d] - (cluster.sum[d] * piece.weight) / cluster.weight) / Math.sqrt(piece.weight);
    }
    let sides: Float32Array = Float32Array.from(pieces, (_, row) => Math.sin(1 + row * row));
    for (let round = 0; round < POWER_ROUNDS; round++) {
      const direction = multiply(matrixOf(sides, pieces.length), rows);
      const scale = 1 / (Math.hypot(...direction) + 1e-9);
      sides = multiply(matrixOf(direction, width), transposed(rows)).map((side) => side * scale);
    }
    const heavier = pieces.reduce((balance, { weight }, row) => balance + Math.sign(sides[row]) * weight, 0) >= 0;
    return pieces.filter((_, row) => sides[row] >= 0 !== heavier);
  });
}

type Piece = Stretch & { weight: number; cluster: Cluster };

/** Cuts a stretch into short pieces of one cluster each. */
export function piecesOf({ subsegments }: Assignment, field: Stretch): Piece[] {
  const pieces: Piece[] = [];
  for (let index = field.first; index < field.end; index++) {
    const one = subsegments[index];
    const last = pieces.at(-1);
    if (
      last?.cluster === one.cluster &&
      last.weight < PIECE_WEIGHT &&
      one.start - subsegments[index - 1].end < PIECE_PAUSE_SECONDS
    ) {
      last.end++;
      last.weight += one.weight;
    } else {
      pieces.push({ first: index, end: index + 1, weight: one.weight, cluster: one.cluster });
    }
  }
  return pieces.filter(({ weight }) => weight > PIECE_WEIGHT / 10);
}

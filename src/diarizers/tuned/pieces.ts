import type { Assignment, Stretch } from './assignment.js';
import type { Cluster } from './cluster.js';

/** A piece has about this weight, unless a pause ends it. */
const PIECE_WEIGHT = 1.5;
const PIECE_PAUSE_SECONDS = 0.5;

export type Piece = Stretch & { weight: number; cluster: Cluster };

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

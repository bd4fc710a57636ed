import { dot, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Assignment, Stretch } from './assignment.js';
import { type Cluster, match, Pool } from './cluster.js';
import { type Piece, piecesOf } from './pieces.js';

const LEAST_PIECES = 3;
const POWER_ROUNDS = 12;
const DECODING_ROUNDS = 8;

/**
 * Shares afresh what two clusters hold of `field`, unless the present shares are better. If the second is empty, it always
 * gets a share. This looks at all of that speech at once, and so tells apart people who are too alike for one second of
 * either to stand out.
 */
export function divide(assignment: Assignment, pair: readonly [Cluster, Cluster], { first, end }: Stretch): void {
  const indices: number[] = [];
  for (let index = first; index < end; index++)
    if (pair.includes(assignment.subsegments[index].cluster)) indices.push(index);
  const trial = assignment.copyOf(pair, indices);
  const { clusters, subsegments, settings } = trial;
  const all = { first: 0, end: indices.length };
  const pieces = piecesOf(trial, all);
  if (pieces.length < LEAST_PIECES) return;
  const before = likelihoodOf(trial);

  const places = placesOf(trial, pieces);
  // Each cluster takes the side that has more of its speech, which keeps it with what it holds outside the field.
  const lean = pieces.reduce(
    (sum, { cluster, weight }, row) => sum + (cluster === clusters[0] ? weight : -weight) * Math.sign(places[row]),
    0,
  );
  for (const [row, piece] of pieces.entries())
    trial.assign(piece.first, Array(piece.end - piece.first).fill(clusters[Number(places[row] >= 0 !== lean >= 0)]));
  for (let round = 0; round < DECODING_ROUNDS && trial.decode(all); round++);

  // Halves of one who says much may fit better than that one and another who says little, but they are not two people.
  const isBetter = likelihoodOf(trial) > before && match(clusters[0], clusters[1], settings) < settings.sameSpeaker;
  if (pair[1].weight > 0 && !isBetter) return;
  for (const [at, index] of indices.entries())
    assignment.assign(index, [pair[clusters.indexOf(subsegments[at].cluster)]]);
}

/** The log-likelihood of an assignment, but for a constant: how well the clusters fit, less the costs of changing. */
function likelihoodOf(assignment: Assignment): number {
  const { clusters, subsegments, settings } = assignment;
  let sum = 0;
  for (const { length, weight } of clusters) sum += length ** 2 / (weight + settings.halfKnown) / 2;
  for (let index = 1; index < subsegments.length; index++)
    if (subsegments[index].cluster !== subsegments[index - 1].cluster) sum -= assignment.changeCostAt(index);
  return sum;
}

/** Where each piece lies along the pieces' first principal component, which is found by power iteration. */
function placesOf(assignment: Assignment, pieces: Piece[]): Float32Array {
  const { width, subsegments } = assignment;
  const whole = assignment.sumInto(new Pool(width), { first: 0, end: subsegments.length });
  const spare = new Pool(width);
  return withTemporaries(() => {
    const rows = matrixOf(temporary(pieces.length * width), width);
    for (const [row, piece] of pieces.entries()) {
      const { sum, weight } = assignment.sumInto(spare, piece);
      // Over the root of its weight, every piece is about as noisy.
      for (let d = 0; d < width; d++)
        rows.values[row * width + d] = (sum[d] - (whole.sum[d] * weight) / whole.weight) / Math.sqrt(weight);
    }
    let places: Float32Array = Float32Array.from(pieces, (_, row) => Math.sin(1 + row * row));
    for (let round = 0; round < POWER_ROUNDS; round++) {
      const direction = multiply(matrixOf(places, pieces.length), rows);
      const scale = 1 / Math.sqrt(dot(direction, direction) + 1e-12);
      places = multiply(matrixOf(direction, width), transposed(rows)).map((place) => place * scale);
    }
    return places;
  });
}

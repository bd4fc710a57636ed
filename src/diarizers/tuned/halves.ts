import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { withTemporaries, zeros } from '../../kernels/runtime.js';
import { VOICE_WIDTH } from '../../models/model.js';
import type { Stretch, Track } from './track.js';
import { Voice } from './voice.js';

/** A voice's speech is compared in pieces of this much clear speech, which also end at a pause. */
const PIECE_SECONDS = 1.5;
const PIECE_PAUSE_SECONDS = 0.5;
const POWER_ROUNDS = 8;

/**
 * Cuts what a voice said in `field` across the direction in which it varies most, and returns the lesser side. If the
 * voice is two people who are too alike for one second of either to stand out, that is about one of them.
 */
export function lesserHalf(track: Track, voice: Voice, field: Stretch): Stretch[] {
  const pieces = piecesOf(track, voice, field);
  if (pieces.length < 4) return [];
  return withTemporaries(() => {
    const sum = new Voice();
    const rows = matrixOf(zeros(pieces.length * VOICE_WIDTH), VOICE_WIDTH);
    for (const [row, { first, end, seconds }] of pieces.entries()) {
      track.sumInto(sum, first, end);
      // Over the root of its length, every piece is about as noisy.
      for (let d = 0; d < VOICE_WIDTH; d++)
        rows.values[row * VOICE_WIDTH + d] =
          (sum.sum[d] - (voice.sum[d] * seconds) / voice.seconds) / Math.sqrt(seconds);
    }
    let sides: Float32Array = Float32Array.from(pieces, (_, row) => Math.sin(1 + row * row));
    for (let round = 0; round < POWER_ROUNDS; round++) {
      const direction = multiply(matrixOf(sides, pieces.length), rows);
      const scale = 1 / (Math.hypot(...direction) + 1e-9);
      sides = multiply(matrixOf(direction, VOICE_WIDTH), transposed(rows)).map((side) => side * scale);
    }
    const heavier = pieces.reduce((balance, { seconds }, row) => balance + Math.sign(sides[row]) * seconds, 0) >= 0;
    return pieces.filter((_, row) => sides[row] >= 0 !== heavier);
  });
}

function piecesOf({ cells }: Track, voice: Voice, field: Stretch): (Stretch & { seconds: number })[] {
  const pieces: (Stretch & { seconds: number })[] = [];
  for (let index = field.first; index < field.end; index++) {
    const cell = cells[index];
    if (cell.voice !== voice) continue;
    const last = pieces.at(-1);
    if (
      last?.end === index &&
      last.seconds < PIECE_SECONDS &&
      cell.start - cells[index - 1].end < PIECE_PAUSE_SECONDS
    ) {
      last.end++;
      last.seconds += cell.seconds;
    } else {
      pieces.push({ first: index, end: index + 1, seconds: cell.seconds });
    }
  }
  return pieces.filter(({ seconds }) => seconds > PIECE_SECONDS / 10);
}

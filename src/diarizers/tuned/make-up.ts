import type { Turn } from './resegmentation.js';
import { Speaker } from './speakers.js';

/** A turn up to this long may be given away whole. Of a longer one, only the end is. */
const WHOLE_SECONDS = 1;
const END_SECONDS = 0.2;

/**
 * Makes up a number of speakers that the clustering could not find. Those who are missing have said next to nothing, so
 * each is given the shortest and least certain turn, where a mistake costs least. `earlier` spoke before these turns.
 * Those of `announced` who are left without a turn come first, so that no further id is given while theirs is unused.
 */
export function makeUp(
  turns: readonly Turn[],
  count: number,
  earlier: readonly Speaker[],
  announced: readonly Speaker[],
): Turn[] {
  const all = turns.map((turn) => ({ ...turn }));
  const heard = new Set([...earlier, ...all.map(({ speaker }) => speaker)]);
  const silent = announced.filter((speaker) => !heard.has(speaker));
  const canSpare = (turn: Turn): boolean =>
    turn.end - turn.start <= WHOLE_SECONDS &&
    (earlier.includes(turn.speaker) || all.some((other) => other !== turn && other.speaker === turn.speaker));
  const costOf = (turn: Turn): number =>
    canSpare(turn) ? (turn.end - turn.start) * turn.confidence : 1 + turn.confidence;
  for (let found = heard.size; found < count; found++) {
    const choices = all.filter((turn) => canSpare(turn) || turn.end - turn.start > 2 * END_SECONDS);
    if (choices.length === 0) break;
    const turn = choices.reduce((a, b) => (costOf(b) < costOf(a) ? b : a));
    if (!canSpare(turn)) {
      all.push({ ...turn, end: turn.end - END_SECONDS });
      turn.start = turn.end - END_SECONDS;
    }
    turn.speaker = silent.shift() ?? new Speaker(turn.speaker.sum.length);
    turn.confidence = 0;
  }
  return all;
}

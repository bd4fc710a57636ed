import { type Edit, type EditableResult, heirOf } from './edits.js';
import { Timeline } from './timeline.js';

/** What is known of a voice holds for whoever now has at least this share of its speech. */
export const LEAST_SHARE = 0.8;

/**
 * The speakers of `original` whose speech is now, nearly all of it, that of `speaker`. One whose speech the edits have
 * divided is nobody's source, since they proved to be a mix of people.
 */
export function sourcesOf(
  speaker: string,
  original: EditableResult,
  edits: readonly Edit[],
  edited: EditableResult,
): string[] {
  const now = new Timeline();
  now.replace(0, Infinity, edited.segments);
  const tallies = new Map(original.speakers.map(({ id }) => [id, { heir: heirOf(id, edits), all: 0, passed: 0 }]));
  for (const { speaker: id, start, end } of original.segments) {
    const tally = tallies.get(id);
    if (!tally) continue;
    tally.all += end - start;
    for (const heard of now.segments(start, end)) {
      if (heard.speaker === speaker) tally.passed += heard.end - heard.start;
      // Speech that is still their own was only spoken over.
      else if (heard.speaker === tally.heir) tally.passed -= tally.heir === speaker ? 0 : heard.end - heard.start;
    }
  }
  return [...tallies].filter(([, { all, passed }]) => passed >= LEAST_SHARE * all).map(([id]) => id);
}

import { type Segment, Timeline } from '../src/client/index.js';
import type { Span } from '../src/timeline/segment.js';

/** A voiceprint gains little from more. */
const ENROLMENT_SECONDS = 90;

/** What to enrol a speaker from: their longest segments since `from`, first those in which nobody else talks. */
export function clearSpeech(segments: readonly Segment[], speaker: string, from = 0): Span[] {
  const timeline = new Timeline();
  timeline.replace(0, Infinity, segments);
  const own = timeline.segments(from).filter((segment) => segment.speaker === speaker);
  own.sort((a, b) => b.end - b.start - (a.end - a.start));
  const isShared = ({ start, end }: Span) => timeline.segments(start, end).length > 1;
  const spans: Span[] = [];
  let room = ENROLMENT_SECONDS;
  for (const { start, end } of [...own.filter((span) => !isShared(span)), ...own.filter(isShared)]) {
    if (room > 0) spans.push({ start, end: Math.min(end, start + room) });
    room -= end - start;
  }
  return spans;
}

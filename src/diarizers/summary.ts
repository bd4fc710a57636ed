import type { Result, Speaker } from '../protocol/result.js';
import { roundToMilliseconds, type Segment } from '../timeline/segment.js';
import { coverage, talkTimes } from '../timeline/talk-time.js';
import type { Timeline } from '../timeline/timeline.js';

/** The part of a result that follows from its labels. A speaker who has none is left out. */
export function summarize(duration: number, speakers: Speaker[], timeline: Timeline): Omit<Result, 'produced_by'> {
  const segments = published(timeline);
  const talk = talkTimes(segments);
  const { speechSeconds, overlapSeconds } = coverage(segments);
  return {
    duration,
    speakers: speakers.flatMap((speaker) => {
      const time = talk.get(speaker.id);
      return time ? [{ ...speaker, ...time }] : [];
    }),
    segments,
    overlap_seconds: roundToMilliseconds(overlapSeconds),
    silence_seconds: Math.abs(roundToMilliseconds(duration - speechSeconds)),
  };
}

export function published(timeline: Timeline, from?: number, to?: number): Segment[] {
  const segments = timeline.segments(from, to);
  for (const segment of segments)
    if (segment.confidence) segment.confidence = Math.round(100 * segment.confidence) / 100;
  return segments;
}

import { roundToMilliseconds, type Segment } from './segment.js';
import { coverage, type TalkTime, talkTimes } from './talk-time.js';
import type { Timeline } from './timeline.js';

export interface Summary<Speaker> {
  duration: number;
  speakers: (Speaker & TalkTime)[];
  segments: Segment[];
  overlap_seconds: number;
  silence_seconds: number;
}

/** The part of a result that follows from its labels. A speaker who has none is left out. */
export function summarize<Speaker extends { id: string }>(
  duration: number,
  speakers: Speaker[],
  timeline: Timeline,
): Summary<Speaker> {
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

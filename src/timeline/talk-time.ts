import { roundToMilliseconds, type Segment } from './segment.js';

export interface TalkTime {
  seconds: number;
  turns: number;
  longest_turn: number;
  /** How often they began while others were talking, and were still talking when those had stopped. */
  interruptions: number;
}

/** A pause longer than this ends a turn even when nobody else speaks. */
export const LONGEST_PAUSE_IN_TURN_SECONDS = 2;

/** Each speaker's share of sorted segments. A turn runs through short pauses until someone else speaks in one. */
export function talkTimes(segments: readonly Segment[]): Map<string, TalkTime> {
  const totals = new Map<string, TalkTime>();
  const turns = new Map<string, { start: number; end: number }>();
  let heardUntil = 0;
  let passed = 0;
  for (const { speaker, start, end } of segments) {
    // Someone who starts at the same moment did not speak in the pause before it.
    while (segments[passed].start < start) heardUntil = Math.max(heardUntil, segments[passed++].end);
    const total = totals.get(speaker) ?? { seconds: 0, turns: 0, longest_turn: 0, interruptions: 0 };
    let turn = turns.get(speaker);
    if (!turn || heardUntil > turn.end || roundToMilliseconds(start - turn.end) > LONGEST_PAUSE_IN_TURN_SECONDS) {
      turn = { start, end };
      turns.set(speaker, turn);
      total.turns++;
    }
    if (start < heardUntil && heardUntil < end) total.interruptions++;
    turn.end = end;
    total.seconds = roundToMilliseconds(total.seconds + end - start);
    total.longest_turn = Math.max(total.longest_turn, roundToMilliseconds(end - turn.start));
    totals.set(speaker, total);
  }
  return totals;
}

/** The seconds of sorted segments in which at least one person speaks, and in which at least two do. */
export function coverage(segments: readonly Segment[]): { speechSeconds: number; overlapSeconds: number } {
  let speechSeconds = 0;
  let overlapSeconds = 0;
  let speechUntil = 0;
  let overlapUntil = 0;
  for (const { start, end } of segments) {
    const overlapEnd = Math.min(end, speechUntil);
    overlapSeconds += Math.max(0, overlapEnd - Math.max(start, overlapUntil));
    speechSeconds += Math.max(0, end - Math.max(start, speechUntil));
    overlapUntil = Math.max(overlapUntil, overlapEnd);
    speechUntil = Math.max(speechUntil, end);
  }
  return { speechSeconds, overlapSeconds };
}

import { WhospokeError } from '../errors.js';
import type { Segment, Span } from './segment.js';
import { greedyMapping, majorityTime, mappedTime, optimalMapping, type SharedTime } from './speaker-mapping.js';

export interface ScoreOptions {
  /** Seconds forgiven on each side of a reference boundary. */
  collar?: number;
  /** The spans to score; by default, everything. */
  uem?: readonly Span[];
  /** Leaves out the time in which the reference has more than one speaker. */
  skipOverlap?: boolean;
}

/** Sums that add up over recordings. Seconds are speaker time: two people talking for a second make two. */
export interface Score {
  /** The reference's speech, and the denominator of DER. */
  speechSeconds: number;
  missedSeconds: number;
  falseAlarmSeconds: number;
  /** Speech given to the wrong speaker under the optimal mapping. */
  confusionSeconds: number;
  /** Missed speech, false alarm, and speech given to the wrong speaker under the greedy mapping. */
  misclassifiedSeconds: number;
  /** What the hypothesis speakers each share with their main reference speaker. */
  pureSeconds: number;
  referenceSpeakers: number;
  hypothesisSpeakers: number;
}

/** Shares, where 1 is 100 %. `der` is the sum of the next three. */
export interface Rates {
  der: number;
  missed: number;
  falseAlarm: number;
  confusion: number;
  misclassification: number;
  purity: number;
}

/** Reference speakers times hypothesis speakers: the size of the table that the mappings search. */
const MAX_SPEAKER_PAIRS = 4_000_000;

/** Whole microseconds make every sum exact, so that boundaries meet and ties are ties. */
const TICKS_PER_SECOND = 1e6;

/** Which of several tracks are sounding. Spans of one track may overlap, and then count once. */
class Tracks {
  readonly active = new Set<number>();
  readonly #depths: number[] = [];

  move(track: number, step: number): void {
    this.#depths[track] = (this.#depths[track] ?? 0) + step;
    if (this.#depths[track] > 0) this.active.add(track);
    else this.active.delete(track);
  }
}

/** Compares a hypothesis with a reference in one sweep over their boundaries. Segments may come in any order. */
export function scoreRecording(
  reference: readonly Segment[],
  hypothesis: readonly Segment[],
  { collar = 0, uem, skipOverlap = false }: ScoreOptions = {},
): Score {
  const [references, hypotheses, regions, collars] = [new Tracks(), new Tracks(), new Tracks(), new Tracks()];
  const edges: { tick: number; tracks: Tracks; track: number; step: number }[] = [];
  const addSpan = (tracks: Tracks, track: number, start: number, end: number) => {
    if (!(end > start)) return;
    edges.push({ tick: Math.round(start * TICKS_PER_SECOND), tracks, track, step: 1 });
    edges.push({ tick: Math.round(end * TICKS_PER_SECOND), tracks, track, step: -1 });
  };
  const addSpeakers = (tracks: Tracks, segments: readonly Segment[]) => {
    // Sorted, so that the order of the segments never decides a tie.
    const names = [...new Set(segments.map(({ speaker }) => speaker))].sort();
    const indices = new Map(names.map((name, index) => [name, index]));
    for (const { speaker, start, end } of segments) addSpan(tracks, indices.get(speaker) ?? 0, start, end);
    return names.length;
  };
  const referenceSpeakers = addSpeakers(references, reference);
  const hypothesisSpeakers = addSpeakers(hypotheses, hypothesis);
  for (const { start, end } of uem ?? []) addSpan(regions, 0, start, end);
  for (const time of reference.flatMap(({ start, end }) => [start, end])) {
    addSpan(collars, 0, time - collar, time + collar);
  }
  edges.sort((a, b) => a.tick - b.tick);

  // md-eval maps speakers on all the evaluated time, before it takes collars and overlap out.
  const evaluated = emptyTable(referenceSpeakers, hypothesisSpeakers);
  const scored = emptyTable(referenceSpeakers, hypothesisSpeakers);
  let [speech, missed, falseAlarm, previousTick] = [0, 0, 0, 0];
  for (const { tick, tracks, track, step } of edges) {
    const ticks = tick - previousTick;
    previousTick = tick;
    if (ticks > 0 && (!uem || regions.active.size > 0)) {
      const [spoken, labelled] = [references.active.size, hypotheses.active.size];
      const counted = collars.active.size > 0 || (skipOverlap && spoken > 1) ? 0 : ticks;
      speech += counted * spoken;
      missed += counted * Math.max(0, spoken - labelled);
      falseAlarm += counted * Math.max(0, labelled - spoken);
      for (const row of references.active) {
        for (const column of hypotheses.active) {
          evaluated[row][column] += ticks;
          scored[row][column] += counted;
        }
      }
    }
    tracks.move(track, step);
  }

  return {
    speechSeconds: speech / TICKS_PER_SECOND,
    missedSeconds: missed / TICKS_PER_SECOND,
    falseAlarmSeconds: falseAlarm / TICKS_PER_SECOND,
    confusionSeconds: (speech - missed - mappedTime(scored, optimalMapping(evaluated))) / TICKS_PER_SECOND,
    misclassifiedSeconds: (speech + falseAlarm - mappedTime(scored, greedyMapping(scored))) / TICKS_PER_SECOND,
    pureSeconds: majorityTime(scored) / TICKS_PER_SECOND,
    referenceSpeakers,
    hypothesisSpeakers,
  };
}

export function poolScores(scores: readonly Score[]): Score {
  const total = scoreRecording([], []);
  for (const key of Object.keys(total) as (keyof Score)[]) for (const score of scores) total[key] += score[key];
  return total;
}

/**
 * The paper's two measures are shares of the time that either side calls speech: speech/non-speech errors count
 * against both, and silence that the two agree on earns nothing.
 */
export function ratesOf(score: Score): Rates {
  const { speechSeconds, missedSeconds, falseAlarmSeconds, confusionSeconds } = score;
  // With no reference speech, any false alarm is 100 %.
  const ofSpeech = (seconds: number) => (speechSeconds > 0 ? seconds / speechSeconds : Math.sign(seconds));
  const eitherSeconds = speechSeconds + falseAlarmSeconds;
  return {
    der: ofSpeech(missedSeconds + falseAlarmSeconds + confusionSeconds),
    missed: ofSpeech(missedSeconds),
    falseAlarm: ofSpeech(falseAlarmSeconds),
    confusion: ofSpeech(confusionSeconds),
    misclassification: eitherSeconds > 0 ? score.misclassifiedSeconds / eitherSeconds : 0,
    purity: eitherSeconds > 0 ? score.pureSeconds / eitherSeconds : 1,
  };
}

function emptyTable(rows: number, columns: number): SharedTime {
  if (rows * columns > MAX_SPEAKER_PAIRS) {
    throw new WhospokeError(
      'too_many_speakers',
      `${rows} reference and ${columns} hypothesis speakers make more than ${MAX_SPEAKER_PAIRS} pairs to compare.`,
    );
  }
  return Array.from({ length: rows }, () => new Float64Array(columns));
}

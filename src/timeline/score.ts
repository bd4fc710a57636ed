import { WhospokeError } from '../errors.js';
import { firstIndex } from './search.js';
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
  /** Not a Set, whose every few changes leave garbage that only a full collection frees. */
  readonly active: number[] = [];
  readonly #depths: number[] = [];

  move(track: number, step: number): void {
    const before = this.#depths[track] ?? 0;
    this.#depths[track] = before + step;
    if (before === 0 && step > 0) this.active.push(track);
    if (before === 1 && step < 0) this.active.splice(this.active.indexOf(track), 1);
  }
}

/** Compares a hypothesis with a reference in one sweep over their boundaries. Segments may come in any order. */
export function scoreRecording(
  reference: Iterable<Segment>,
  hypothesis: Iterable<Segment>,
  { collar = 0, uem, skipOverlap = false }: ScoreOptions = {},
): Score {
  const [references, hypotheses, regions, collars] = [new Tracks(), new Tracks(), new Tracks(), new Tracks()];
  const [referenceIndices, hypothesisIndices] = [reference, hypothesis].map(indicesOfSpeakers);
  const [referenceSpeakers, hypothesisSpeakers] = [referenceIndices.size, hypothesisIndices.size];
  const layers = [references, hypotheses, regions, collars];
  const { ticks: edgeTicks, codes } = sortEdges((addSpan) => {
    for (const { speaker, start, end } of reference) {
      addSpan(0, referenceIndices.get(speaker) ?? 0, start, end);
      addSpan(3, 0, start - collar, start + collar);
      addSpan(3, 0, end - collar, end + collar);
    }
    for (const { speaker, start, end } of hypothesis) addSpan(1, hypothesisIndices.get(speaker) ?? 0, start, end);
    for (const { start, end } of uem ?? []) addSpan(2, 0, start, end);
  });

  // md-eval maps speakers on all the evaluated time, before it takes collars and overlap out.
  const evaluated = emptyTable(referenceSpeakers, hypothesisSpeakers);
  const scored = emptyTable(referenceSpeakers, hypothesisSpeakers);
  let [speech, missed, falseAlarm, previousTick] = [0, 0, 0, 0];
  for (let edge = 0; edge < codes.length; edge++) {
    const [tick, code] = [edgeTicks[edge], codes[edge]];
    const ticks = tick - previousTick;
    previousTick = tick;
    if (ticks > 0 && (!uem || regions.active.length > 0)) {
      const [spoken, labelled] = [references.active.length, hypotheses.active.length];
      const counted = collars.active.length > 0 || (skipOverlap && spoken > 1) ? 0 : ticks;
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
    layers[(code >> 1) & 3].move(code >> 3, code & 1 ? -1 : 1);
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

/** Sorted by name, so that the order of the segments never decides a tie. */
function indicesOfSpeakers(segments: Iterable<Segment>): Map<string, number> {
  const names = new Set<string>();
  for (const { speaker } of segments) names.add(speaker);
  return new Map([...names].sort().map((name, index) => [name, index]));
}

/**
 * The starts and ends of the spans that `list` gives, in order of time. An edge's code holds its track, then two bits
 * for its layer, then one that is set for an end. Listing the spans three times spares an object for each edge.
 */
function sortEdges(list: (addSpan: (layer: number, track: number, start: number, end: number) => void) => void) {
  const forEachEdge = (visit: (tick: number, code: number) => void) =>
    list((layer, track, start, end) => {
      if (!(end > start)) return;
      visit(Math.round(start * TICKS_PER_SECOND), (track << 3) | (layer << 1));
      visit(Math.round(end * TICKS_PER_SECOND), (track << 3) | (layer << 1) | 1);
    });
  let count = 0;
  forEachEdge(() => count++);
  const [ticks, codes] = [new Float64Array(count), new Int32Array(count)];
  forEachEdge((tick) => (ticks[--count] = tick));
  ticks.sort();
  // Edges at one time fill their places from the last. Until its turn comes, the first place counts the others.
  for (let edge = 1, first = 0; edge < ticks.length; edge++) {
    if (ticks[edge] === ticks[first]) codes[first]++;
    else first = edge;
  }
  forEachEdge((tick, code) => {
    const first = firstIndex(ticks, (other) => other >= tick);
    const place = first + codes[first]--;
    codes[place] = code;
  });
  return { ticks, codes };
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

import type { AudioChunk } from '../src/audio/audio-file.js';
import { createDiarizer, type DiarizerSettings } from '../src/diarizers/create.js';
import { catchUp, type Diarizer } from '../src/diarizers/diarizer.js';
import type { DiarizerEvent } from '../src/protocol/events.js';
import type { OptionsInput } from '../src/protocol/options.js';
import type { Result } from '../src/protocol/result.js';
import { poolScores, type Rates, ratesOf, scoreRecording } from '../src/timeline/score.js';
import type { Segment } from '../src/timeline/segment.js';
import { optimalMapping } from '../src/timeline/speaker-mapping.js';
import { talkTimes } from '../src/timeline/talk-time.js';
import { Timeline } from '../src/timeline/timeline.js';

/** Seconds forgiven on each side of a reference boundary. */
export const COLLAR = 0.25;
/** People who speak for less are left out of the true number of speakers. */
const COUNTED_SECONDS = 5;

export interface Run {
  reference: Segment[];
  result: Result;
  events: DiarizerEvent[];
}

export function diarizeChunks(
  chunks: AudioChunk[],
  options: OptionsInput,
  settings?: DiarizerSettings,
): Omit<Run, 'reference'> {
  const diarizer = createDiarizer(options, chunks[0].format, settings);
  const events = chunks.flatMap(({ samples }) => diarizer.push(samples)).concat(diarizer.end());
  while (diarizer.busy) events.push(...diarizer.step());
  return { result: diarizer.result(), events };
}

/** As `diarizeChunks`, for any preset. */
export async function runToEnd(diarizer: Diarizer, pieces: Float32Array[]): Promise<Omit<Run, 'reference'>> {
  const events: DiarizerEvent[] = [];
  for (const samples of pieces) events.push(...diarizer.push(samples), ...(await catchUp(diarizer)));
  events.push(...diarizer.end(), ...(await catchUp(diarizer)));
  return { result: diarizer.result(), events };
}

export function pooledRates(
  runs: Run[],
  collar: number,
  labelsOf = ({ result }: Run): Segment[] => result.segments,
): Rates {
  return ratesOf(poolScores(runs.map((run) => scoreRecording(run.reference, labelsOf(run), { collar }))));
}

/** Each moment as it was first sent. */
export function firstLabels({ events }: Run): Segment[] {
  const timeline = new Timeline();
  let sentTo = 0;
  for (const event of events) {
    if (event.type !== 'segments' || event.to <= sentTo) continue;
    timeline.replace(sentTo, event.to, event.segments);
    sentTo = event.to;
  }
  return timeline.segments();
}

export function correctionsPerMinute(runs: Run[]): number {
  const corrections = total(runs, ({ events }) => {
    let sentTo = 0;
    return total(events, (event) => {
      if (event.type !== 'segments') return 0;
      const corrects = event.from < sentTo;
      sentTo = Math.max(sentTo, event.to);
      return Number(corrects);
    });
  });
  return (60 * corrections) / total(runs, ({ result }) => result.duration);
}

/** The share of recordings whose number of speakers is within one of the truth. */
export function countedRight(runs: Run[]): number {
  const truth = ({ reference }: Run): number =>
    [...talkTimes(reference.toSorted((a, b) => a.start - b.start)).values()].filter(
      ({ seconds }) => seconds >= COUNTED_SECONDS,
    ).length;
  return runs.filter((run) => Math.abs(run.result.speakers.length - truth(run)) <= 1).length / runs.length;
}

export function idsPerPerson(runs: Run[]): number {
  const ids = total(
    runs,
    ({ events }) => new Set(events.flatMap((event) => (event.type === 'speaker' ? [event.id] : []))).size,
  );
  return ids / total(runs, ({ reference }) => namesIn(reference).length);
}

export function labelledShare(runs: Run[]): number {
  return 1 - total(runs, ({ result }) => result.silence_seconds) / total(runs, ({ result }) => result.duration);
}

/** The share of all confusion that lies in the least confident tenth of the labelled time. */
export function confusionInDoubt(runs: Run[]): number {
  const judged = runs.flatMap(({ reference, result: { segments } }) => {
    const [truth, anyone] = [reference, asOneSpeaker(reference)].map((list) => {
      const timeline = new Timeline();
      timeline.replace(0, Infinity, list);
      return timeline;
    });
    const during = (timeline: Timeline, { start, end }: Segment, name: string): number =>
      total(timeline.segments(start, end), (part) => (part.speaker === name ? part.end - part.start : 0));
    const [names, ids] = [reference, segments].map(namesIn);
    const shared = names.map((name) =>
      Float64Array.from(ids, (id) => total(segments, (one) => (one.speaker === id ? during(truth, one, name) : 0))),
    );
    const owners = new Map(optimalMapping(shared).map(([row, column]) => [ids[column], names[row]]));
    return segments.map((segment) => ({
      confidence: segment.confidence ?? 1,
      seconds: segment.end - segment.start,
      confused: during(anyone, segment, 'speech') - during(truth, segment, owners.get(segment.speaker) ?? ''),
    }));
  });
  let budget = total(judged, ({ seconds }) => seconds) / 10;
  const doubted = judged
    .sort((a, b) => a.confidence - b.confidence)
    .filter(({ seconds }) => {
      budget -= seconds;
      return budget > 0;
    });
  return total(doubted, ({ confused }) => confused) / total(judged, ({ confused }) => confused);
}

/**
 * The open-set paper's two errors, as shares of the whole length: speech taken for non-speech or the reverse, and one
 * gender taken for the other. Reference speakers' names start with `f` or `m`.
 */
export function detectionErrors(runs: Run[]): { speech: number; gender: number } {
  let [speech, gender] = [0, 0];
  for (const { reference, result } of runs) {
    const genders = new Map(result.speakers.map(({ id, gender }) => [id, gender?.[0]]));
    const wrongTime = (wanted: Segment[], given: Segment[]) =>
      scoreRecording(asOneSpeaker(wanted), asOneSpeaker(given));
    const all = wrongTime(reference, result.segments);
    speech += all.missedSeconds + all.falseAlarmSeconds;
    for (const letter of 'fm') {
      const given = result.segments.filter(({ speaker }) => genders.get(speaker) === letter);
      const wanted = reference.filter(({ speaker }) => speaker.startsWith(letter));
      gender += wrongTime(wanted, given).falseAlarmSeconds - wrongTime(reference, given).falseAlarmSeconds;
    }
  }
  const seconds = total(runs, ({ result }) => result.duration);
  return { speech: speech / seconds, gender: gender / seconds };
}

function asOneSpeaker(segments: Segment[]): Segment[] {
  return segments.map((segment) => ({ ...segment, speaker: 'speech' }));
}

function namesIn(segments: Segment[]): string[] {
  return [...new Set(segments.map(({ speaker }) => speaker))];
}

export function total<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

export function percent(share: number): number {
  return Math.round(1000 * share) / 10;
}

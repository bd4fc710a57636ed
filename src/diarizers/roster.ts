import { WhospokeError } from '../errors.js';
import { type DiarizerEvent, type Phase, phaseEventSchema, type SegmentsEvent } from '../protocol/events.js';
import type { Result, Speaker } from '../protocol/result.js';
import { byStart, roundToMilliseconds, type Segment } from '../timeline/segment.js';
import { published, summarize } from '../timeline/summary.js';
import { Timeline } from '../timeline/timeline.js';
import type { Guess, Label, MethodEvent, Traits } from './method.js';
import { lastOf } from './tail.js';

const PHASES = phaseEventSchema.shape.phase.options;

/** A recording is only as far on as its slowest channel. */
export function earliestPhase(phases: Phase[]): Phase {
  return PHASES.find((phase) => phases.includes(phase)) ?? 'finished';
}

/** What all the speakers of one method carry. */
export type Origin = Pick<Speaker, 'name' | 'channel'>;

/** What one method has said, of one channel or of their mix. */
interface Lane {
  readonly origin: Origin;
  /** Speaker ids, by the method's number for each. */
  readonly ids: Map<number, string>;
  /** The number that the method will give its next speaker. */
  nextNumber: number;
  readonly timeline: Timeline;
  /** What a flush guessed of the time after `labelledTo`. It is kept apart, so that it leaves no trace in the result. */
  readonly guessed: Timeline;
  /** The label that ends last, as the method gave it. */
  last?: Label;
  /** The seconds of the recording that its method never got, by which that method's clock is behind. */
  offset: number;
  phase: Phase;
  labelledTo: number;
  settledTo: number;
}

/** Turns the methods' numbers and labels into the public speakers and segments, and keeps them for the result. */
export class Roster {
  readonly #lanes: Lane[] = [];
  readonly #speakers = new Map<string, Speaker>();
  /** The id that each merged one went into. */
  readonly #mergedInto = new Map<string, string>();
  #sentPhase: Phase | undefined;
  #flushedTo = 0;
  /** A flush gave final labels up to here, so what the methods say of that time later is dropped. */
  #fixedTo = 0;

  /** As the methods have it. */
  get settledTo(): number {
    return Math.min(...this.#lanes.map(({ settledTo }) => settledTo));
  }

  /** The lane's method will get the audio from `time` on. */
  addLane(origin: Origin, time: number): void {
    const from = roundToMilliseconds(time);
    const timeline = new Timeline();
    this.#lanes.push({
      origin,
      ids: new Map(),
      nextNumber: 0,
      timeline,
      guessed: new Timeline(),
      offset: from,
      phase: 'collecting',
      labelledTo: from,
      settledTo: from,
    });
  }

  /** A time of the recording, on the clock of a lane's method. */
  timeIn(lane: number, time: number): number {
    return roundToMilliseconds(time - this.#lanes[lane].offset);
  }

  /** Moves time on without the methods, all of whose unsettled audio must be silence. */
  skip(seconds: number): DiarizerEvent[] {
    const from = Math.min(...this.#lanes.map(({ labelledTo }) => labelledTo));
    for (const lane of this.#lanes)
      for (const time of ['offset', 'labelledTo', 'settledTo'] as const)
        lane[time] = roundToMilliseconds(lane[time] + seconds);
    return this.#range(from, Infinity);
  }

  record(laneIndex: number, event: Exclude<MethodEvent, Guess>): DiarizerEvent[] {
    const lanes = this.#lanes;
    const lane = lanes[laneIndex];
    switch (event.type) {
      case 'phase': {
        lane.phase = event.phase;
        const phase = earliestPhase(lanes.map(({ phase }) => phase));
        if (phase === this.#sentPhase) return [];
        this.#sentPhase = phase;
        return [{ type: 'phase', phase }];
      }
      case 'speaker': {
        lane.nextNumber = Math.max(lane.nextNumber, event.speaker + 1);
        const chosen = event.id && lanes.length > 1 ? `${event.id}_${laneIndex}` : event.id;
        return [this.#announce(lane, event.speaker, event.traits, chosen)];
      }
      case 'merge': {
        const [id, merged_into] = [event.speaker, event.into].map((number) => idOf(lane, number));
        const speaker = this.#speakers.get(id);
        this.#mergedInto.set(id, merged_into);
        if (lane.last?.speaker === event.speaker) lane.last = { ...lane.last, speaker: event.into };
        const moved = [lane.timeline, lane.guessed].flatMap((timeline) => timeline.rename(id, merged_into));
        return [
          { type: 'speaker', ...speaker, id, merged_into },
          ...this.#range(moved[0]?.start ?? 0, moved.at(-1)?.end ?? 0),
        ];
      }
      case 'labels': {
        const [from, labelledTo, settledTo] = [event.from, event.to, event.settledTo].map((time) =>
          roundToMilliseconds(time + lane.offset),
        );
        lane.timeline.replace(Math.max(from, this.#fixedTo), labelledTo, segmentsOf(lane, event.labels));
        lane.guessed.replace(0, labelledTo, []);
        lane.last = lastOf([...event.labels, ...(lane.last ? [lane.last] : [])]);
        lane.labelledTo = Math.max(lane.labelledTo, labelledTo);
        lane.settledTo = settledTo;
        return this.#range(from, labelledTo);
      }
    }
  }

  lastLabel(lane: number): Label | undefined {
    return this.#lanes[lane].last;
  }

  /** Sends each lane's guess, as one range up to `to`. */
  flush(to: number, guesses: Guess[]): DiarizerEvent[] {
    const events: DiarizerEvent[] = [];
    const isFinal = guesses.every((guess) => guess.isFinal);
    for (const [index, lane] of this.#lanes.entries()) {
      const from = Math.max(lane.labelledTo, this.#fixedTo);
      const strangers: object[] = [];
      const unsent = guesses[index].labels.filter(({ end }) => roundToMilliseconds(end + lane.offset) > from);
      const labels = unsent.map(({ speaker, ...label }) => {
        if (typeof speaker === 'number') return { speaker, ...label };
        if (!strangers.includes(speaker)) strangers.push(speaker);
        const number = lane.nextNumber + strangers.indexOf(speaker);
        if (!lane.ids.has(number)) events.push(this.#announce(lane, number));
        return { speaker: number, ...label };
      });
      lane.guessed.replace(0, to, []);
      (isFinal ? lane.timeline : lane.guessed).replace(from, to, segmentsOf(lane, labels));
    }
    this.#flushedTo = to;
    const range = this.#range(Math.min(...this.#lanes.map(({ labelledTo }) => labelledTo)), to);
    if (isFinal) this.#fixedTo = to;
    return [...events, ...range.map((event) => (isFinal ? { ...event, settled_to: to } : event))];
  }

  /** The method and its number behind an id, or behind the id that it was merged into. */
  locate(id: string): { lane: number; number: number } {
    const into = this.#mergedInto.get(id);
    if (into) return this.locate(into);
    for (const [lane, { ids }] of this.#lanes.entries()) {
      for (const [number, given] of ids) if (given === id) return { lane, number };
    }
    throw new WhospokeError('unknown_speaker', `There is no speaker ${JSON.stringify(id)}.`);
  }

  #announce(lane: Lane, number: number, traits?: Traits, chosen?: string): DiarizerEvent {
    const id = lane.ids.get(number) ?? chosen ?? `s${String(this.#speakers.size + 1).padStart(3, '0')}`;
    const speaker = { id, ...lane.origin, ...traits };
    lane.ids.set(number, id);
    this.#speakers.set(id, speaker);
    return { type: 'speaker', ...speaker };
  }

  /** A range replaces every channel's segments, so what lies past the slowest channel waits for that one's range. */
  #range(start: number, end: number): SegmentsEvent[] {
    const lanes = this.#lanes;
    const from = Math.max(start, this.#fixedTo);
    const to = Math.min(end, ...lanes.map(({ labelledTo }) => Math.max(labelledTo, this.#flushedTo)));
    if (to <= from) return [];
    return [
      {
        type: 'segments',
        from,
        to,
        settled_to: Math.max(this.settledTo, this.#fixedTo),
        segments: lanes
          .flatMap(({ timeline, guessed }) => [...published(timeline, from, to), ...published(guessed, from, to)])
          .sort(byStart),
      },
    ];
  }

  /** The result so far, with the labels that each method has not sent yet. */
  summary(duration: number, unsent: Label[][]): Omit<Result, 'produced_by'> {
    const timeline = new Timeline();
    const held = this.#lanes.flatMap((lane, index) => [
      ...lane.timeline.segments(),
      ...lane.guessed.segments(),
      ...segmentsOf(lane, unsent[index])
        .filter(({ end }) => end > this.#flushedTo)
        .map((segment) => ({ ...segment, start: Math.max(segment.start, this.#flushedTo) })),
    ]);
    timeline.replace(0, duration, held);
    return summarize(duration, [...this.#speakers.values()], timeline);
  }
}

function idOf({ ids }: Lane, number: number): string {
  const id = ids.get(number);
  if (!id) throw new Error(`Speaker ${number} was used before it was announced`);
  return id;
}

function segmentsOf(lane: Lane, labels: Label[]): Segment[] {
  return labels.map(({ speaker: number, start, end, ...rest }) => ({
    start: roundToMilliseconds(start + lane.offset),
    end: roundToMilliseconds(end + lane.offset),
    speaker: idOf(lane, number),
    ...rest,
  }));
}

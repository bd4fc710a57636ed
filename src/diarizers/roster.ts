import { WhospokeError } from '../errors.js';
import { type DiarizerEvent, type Phase, phaseEventSchema } from '../protocol/events.js';
import type { Result, Speaker } from '../protocol/result.js';
import { byStart, roundToMilliseconds, type Segment } from '../timeline/segment.js';
import { Timeline } from '../timeline/timeline.js';
import type { Label, MethodEvent } from './method.js';
import { published, summarize } from './summary.js';

const PHASES = phaseEventSchema.shape.phase.options;

/** A recording is only as far on as its slowest channel. */
export function earliestPhase(phases: Phase[]): Phase {
  return PHASES.find((phase) => phases.includes(phase)) ?? 'finished';
}

/** What one method has said, of one channel or of their mix. */
interface Lane {
  /** What all its speakers carry. */
  readonly origin: Pick<Speaker, 'name' | 'channel'>;
  /** Speaker ids, by the method's number for each. */
  readonly ids: Map<number, string>;
  readonly timeline: Timeline;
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

  get settledTo(): number {
    return Math.min(...this.#lanes.map(({ settledTo }) => settledTo));
  }

  /** The lane's method will get the audio from `time` on. */
  addLane(origin: Lane['origin'], time: number): void {
    const from = roundToMilliseconds(time);
    const timeline = new Timeline();
    this.#lanes.push({
      origin,
      ids: new Map(),
      timeline,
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

  record(laneIndex: number, event: MethodEvent): DiarizerEvent[] {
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
        const chosen = event.id && lanes.length > 1 ? `${event.id}_${laneIndex}` : event.id;
        const id = lane.ids.get(event.speaker) ?? chosen ?? `s${String(this.#speakers.size + 1).padStart(3, '0')}`;
        const speaker = { id, ...lane.origin, ...event.traits };
        lane.ids.set(event.speaker, id);
        this.#speakers.set(id, speaker);
        return [{ type: 'speaker', ...speaker }];
      }
      case 'merge': {
        const [id, merged_into] = [event.speaker, event.into].map((number) => idOf(lane, number));
        const speaker = this.#speakers.get(id);
        this.#mergedInto.set(id, merged_into);
        const moved = lane.timeline.rename(id, merged_into);
        return [
          { type: 'speaker', ...speaker, id, merged_into },
          ...this.#range(moved[0]?.start ?? 0, moved.at(-1)?.end ?? 0),
        ];
      }
      case 'labels': {
        const [from, labelledTo, settledTo] = [event.from, event.to, event.settledTo].map((time) =>
          roundToMilliseconds(time + lane.offset),
        );
        lane.timeline.replace(from, labelledTo, segmentsOf(lane, event.labels));
        lane.labelledTo = Math.max(lane.labelledTo, labelledTo);
        lane.settledTo = settledTo;
        return this.#range(from, labelledTo);
      }
    }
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

  /** A range replaces every channel's segments, so what lies past the slowest channel waits for that one's range. */
  #range(from: number, end: number): DiarizerEvent[] {
    const lanes = this.#lanes;
    const to = Math.min(end, ...lanes.map(({ labelledTo }) => labelledTo));
    if (to <= from) return [];
    return [
      {
        type: 'segments',
        from,
        to,
        settled_to: this.settledTo,
        segments: lanes.flatMap(({ timeline }) => published(timeline, from, to)).sort(byStart),
      },
    ];
  }

  /** The result so far, with the labels that each method has not sent yet. */
  summary(duration: number, unsent: Label[][]): Omit<Result, 'produced_by'> {
    const timeline = new Timeline();
    const held = this.#lanes.flatMap((lane, index) => [
      ...lane.timeline.segments(),
      ...segmentsOf(lane, unsent[index]),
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

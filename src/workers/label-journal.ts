import type { Diarizer } from '../diarizers/diarizer.js';
import type { ServerMessage } from '../protocol/messages.js';
import { type Result, type Speaker, speakerSchema, type Warning } from '../protocol/result.js';
import type { Segment } from '../timeline/segment.js';
import { published, summarize } from '../timeline/summary.js';
import { Timeline } from '../timeline/timeline.js';

/** What changed in a stream's result since the checkpoint before. It is stored, so later releases must read it. */
interface Checkpoint {
  /** In the first alone. */
  head?: Pick<Result, 'external_id' | 'produced_by'>;
  speakers: Speaker[];
  ranges: { from: number; to: number; segments: Segment[] }[];
  warnings: Warning[];
}

/** Gathers a stream's messages into checkpoints. One costs what has changed, however long the stream has run. */
export class LabelJournal {
  #hasHead = false;
  #speakers: Speaker[] = [];
  #timeline = new Timeline();
  /** The stretches that were replaced, none touching another. */
  #spans: { from: number; to: number }[] = [];

  note(message: ServerMessage): void {
    if (message.type === 'speaker') this.#speakers.push(speakerSchema.parse(message));
    if (message.type !== 'segments') return;
    let { from, to } = message;
    this.#timeline.replace(from, to, message.segments);
    this.#spans = this.#spans.filter((span) => {
      if (span.to < from || span.from > to) return true;
      from = Math.min(from, span.from);
      to = Math.max(to, span.to);
      return false;
    });
    this.#spans.push({ from, to });
  }

  /** The changes since the last call: one checkpoint, or none if there were none. */
  take(diarizer: Diarizer | undefined): Checkpoint[] {
    if (!diarizer || this.#speakers.length + this.#spans.length === 0) return [];
    const first = this.#hasHead ? undefined : diarizer.result();
    const checkpoint = {
      head: first && { external_id: first.external_id, produced_by: first.produced_by },
      speakers: this.#speakers,
      ranges: this.#spans.map(({ from, to }) => ({ from, to, segments: published(this.#timeline, from, to) })),
      warnings: diarizer.warnings,
    };
    this.#hasHead = true;
    this.#speakers = [];
    this.#timeline = new Timeline();
    this.#spans = [];
    return [checkpoint];
  }
}

/** The result that a stream's checkpoints add up to, as JSON. It ends where their labels do. */
export function restoreResult(checkpointsJson: string[]): string | undefined {
  const checkpoints = checkpointsJson.map((text): Checkpoint => JSON.parse(text));
  const head = checkpoints[0]?.head;
  if (!head) return undefined;
  const speakers = new Map(checkpoints.flatMap(({ speakers }) => speakers).map((speaker) => [speaker.id, speaker]));
  const timeline = new Timeline();
  let duration = 0;
  for (const { from, to, segments } of checkpoints.flatMap(({ ranges }) => ranges)) {
    timeline.replace(from, to, segments);
    duration = Math.max(duration, to);
  }
  const warnings = [...checkpoints[checkpoints.length - 1].warnings, cutShort];
  return JSON.stringify({
    ...summarize(duration, [...speakers.values()], timeline),
    warnings,
    ...head,
  } satisfies Result);
}

export const cutShort: Warning = {
  code: 'cut_short',
  message: 'The session ended before its audio did. Whatever was said after the end of this result is not in it.',
};

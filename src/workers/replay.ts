import { type SegmentsEvent, type SpeakerEvent, speakerEventSchema } from '../protocol/events.js';
import type { ServerMessage } from '../protocol/messages.js';
import type { Result, Speaker } from '../protocol/result.js';

export function speakerEvent(speaker: Speaker): SpeakerEvent {
  return speakerEventSchema.parse({ type: 'speaker', ...speaker });
}

/** Follows a stream's messages, so that a listener who comes late can be brought up to date with a few of them. */
export class Replay {
  /** The last word on each speaker and on the phase. */
  readonly #announced = new Map<string, ServerMessage>();
  labelledTo = 0;
  #settledTo = 0;

  /** The messages for a listener who comes after the end. */
  static ofFinished({ speakers, segments, duration }: Result): ServerMessage[] {
    const replay = new Replay();
    for (const speaker of speakers) replay.note(speakerEvent(speaker));
    replay.labelledTo = replay.#settledTo = duration;
    return replay.messages(segments);
  }

  note(message: ServerMessage): void {
    if (message.type === 'segments') {
      this.labelledTo = Math.max(this.labelledTo, message.to);
      this.#settledTo = message.settled_to;
    } else if (message.type === 'speaker' || message.type === 'phase') {
      this.#announced.set(message.type === 'speaker' ? message.id : '', message);
    }
  }

  /** Takes the segments of the result so far, and leaves out the labels in them that have not yet been sent. */
  messages(labels: SegmentsEvent['segments']): ServerMessage[] {
    const announced = [...this.#announced.values()];
    const to = this.labelledTo;
    if (to === 0) return announced;
    const sent = labels.filter(({ start }) => start < to);
    const segments = sent.map((segment) => ({ ...segment, end: Math.min(segment.end, to) }));
    return [...announced, { type: 'segments', from: 0, to, settled_to: this.#settledTo, segments }];
  }
}

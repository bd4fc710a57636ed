import { EncodingCheck } from '../audio/mistaken-encoding.js';
import { lender, PcmReader } from '../audio/pcm-reader.js';
import { createDiarizer } from '../diarizers/create.js';
import type { Diarizer } from '../diarizers/diarizer.js';
import type { DiarizerEvent } from '../protocol/events.js';
import type { Result } from '../protocol/result.js';
import type { StreamPlan } from './commands.js';
import { PaceCheck } from './pace-check.js';
import { openResources } from './resources.js';

/** The most audio in one turn: 2 seconds at the lowest bit rate, which is about a millisecond of work. */
export const TURN_BYTES = 16 * 1024;

/** Shared by a thread's streams, since a diarizer copies what it keeps. */
const lendSamples = lender(TURN_BYTES);

/** Turns a stream's bytes into checked samples for its diarizer. */
export class StreamInput {
  /** Made once the opening bytes have shown the real format. */
  diarizer: Diarizer | undefined;
  readonly #reader: PcmReader;
  #encodingCheck: EncodingCheck | undefined;
  #paceCheck: PaceCheck | undefined;
  /** Gaps before the first byte wait for the diarizer too, since a WAV header may follow them. */
  #openingGapSeconds = 0;

  constructor(
    private readonly plan: StreamPlan,
    private readonly emit: (events: DiarizerEvent[]) => void,
  ) {
    this.#reader = new PcmReader(plan.format);
  }

  get duration(): number {
    return this.diarizer?.duration ?? 0;
  }

  push(bytes: Uint8Array, readAt: number): void {
    this.#feed(this.#reader.push(bytes, lendSamples), readAt);
  }

  /** Settles the format without waiting for more bytes, and so makes the diarizer. */
  flush(readAt: number): void {
    this.#feed(this.#reader.flush(), readAt);
  }

  /** Whether some bytes have come, but too few to show the format. */
  get isUndecided(): boolean {
    return this.#reader.started && !this.diarizer;
  }

  gap(seconds: number): void {
    this.#paceCheck?.gap();
    if (this.diarizer) this.emit(this.diarizer.gap(seconds));
    else this.#openingGapSeconds += seconds;
  }

  /** A question must not settle the format: the rest of a WAV header may be on its way. */
  diarizerSoFar(): Diarizer {
    if (this.diarizer) return this.diarizer;
    const standIn = createDiarizer(this.plan.options, this.plan.format, openResources(this.plan.resources));
    standIn.gap(this.#openingGapSeconds);
    return standIn;
  }

  result(): Result {
    const result = this.diarizerSoFar().result();
    return this.#paceCheck?.annotate(result) ?? result;
  }

  #feed(samples: Float32Array, readAt: number): void {
    const { format } = this.#reader;
    if (!format) return;
    if (!this.diarizer) {
      this.diarizer = createDiarizer(this.plan.options, format, openResources(this.plan.resources));
      this.emit(this.diarizer.gap(this.#openingGapSeconds));
    }
    this.#encodingCheck ??= new EncodingCheck(format);
    this.#encodingCheck.push(samples);
    this.#paceCheck ??= new PaceCheck(format);
    this.#paceCheck.push(samples.length, readAt);
    this.emit(this.diarizer.push(samples));
  }
}

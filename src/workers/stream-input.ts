import type { PcmFormat } from '../audio/encodings.js';
import { EncodingCheck } from '../audio/mistaken-encoding.js';
import { OPUS_SIGNATURE_BYTES, type OpusReader, opusReaderFor } from '../audio/opus/opus-reader.js';
import { lender, PcmReader } from '../audio/pcm-reader.js';
import { createDiarizer } from '../diarizers/create.js';
import type { Diarizer, SpeakerVoiceprints } from '../diarizers/diarizer.js';
import type { DiarizerEvent } from '../protocol/events.js';
import type { Result } from '../protocol/result.js';
import type { StreamPlan } from './commands.js';
import { PaceCheck } from './pace-check.js';
import { openResources } from './resources.js';

/** The most audio in one turn: 2 seconds at the lowest bit rate of PCM, which is about a millisecond of work. */
export const TURN_BYTES = 16 * 1024;

/** Shared by a thread's streams, since a diarizer copies what it keeps. */
const lendSamples = lender(TURN_BYTES);

/** Turns a stream's bytes into checked samples for its diarizer. */
export class StreamInput {
  /** Made once the opening bytes have shown the real format. */
  diarizer: Diarizer | undefined;
  /** The first few bytes, which tell a container of Opus from PCM. */
  #head = Buffer.alloc(0);
  readonly #pcm: PcmReader;
  #opus: OpusReader | undefined;
  #encodingCheck: EncodingCheck | undefined;
  #paceCheck: PaceCheck | undefined;
  /** Gaps before the first byte wait for the diarizer too, since a header may follow them. */
  #openingGapSeconds = 0;

  constructor(
    private readonly plan: StreamPlan,
    private readonly emit: (events: DiarizerEvent[]) => void,
    private readonly onOpus: () => void,
  ) {
    this.#pcm = new PcmReader(plan.format);
  }

  get duration(): number {
    return this.diarizer?.duration ?? 0;
  }

  /** While true it must get only `step`. */
  get busy(): boolean {
    return Boolean(this.diarizer?.busy || this.#opus?.busy);
  }

  /** Set while `step` must wait. */
  get waiting(): Promise<void> | undefined {
    return this.diarizer?.waiting ?? this.#opus?.waiting;
  }

  /** Whether some bytes of PCM or WAV have come, but too few to show which. */
  get isUndecided(): boolean {
    return this.#head.length === OPUS_SIGNATURE_BYTES && !this.#opus && !this.diarizer;
  }

  /** Whether those bytes cannot be the start of a WAV header. */
  get isBarePcm(): boolean {
    return this.isUndecided && !/^(RIFF|RF64|BW64)/.test(this.#head.toString('latin1'));
  }

  push(bytes: Uint8Array, readAt: number): void {
    const before = this.#head;
    if (before.length < OPUS_SIGNATURE_BYTES) {
      this.#head = Buffer.concat([before, bytes.subarray(0, OPUS_SIGNATURE_BYTES - before.length)]);
      this.#opus = opusReaderFor(this.#head);
      this.#opus?.push(before);
      if (this.#opus) this.onOpus();
    }
    if (this.#opus) {
      this.#opus.push(bytes);
      this.#readOpus(this.#opus);
    } else {
      this.#feedPcm(this.#pcm.push(bytes, lendSamples), readAt);
    }
  }

  /** Does a few milliseconds of the waiting work. */
  step(): void {
    if (this.diarizer?.busy) this.emit(this.diarizer.step());
    else if (this.#opus) this.#readOpus(this.#opus);
  }

  /** Passes on what is held back, without waiting for more bytes, and so makes the diarizer. */
  settle(readAt: number): void {
    if (this.#opus) this.#opus.end(this.#feedOpus);
    else this.#feedPcm(this.#pcm.flush(), readAt);
  }

  gap(seconds: number): void {
    this.#paceCheck?.gap();
    if (this.diarizer) this.emit(this.diarizer.gap(seconds));
    else this.#openingGapSeconds += seconds;
  }

  /** A question must not settle the format: the rest of a header may be on its way. */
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

  keptVoiceprints(): SpeakerVoiceprints | undefined {
    const { options } = this.plan;
    return 'keep_voiceprints' in options && options.keep_voiceprints ? this.diarizer?.voiceprints() : undefined;
  }

  close(): void {
    this.#opus?.close();
  }

  #open(format: PcmFormat): Diarizer {
    if (this.diarizer) return this.diarizer;
    this.diarizer = createDiarizer(this.plan.options, format, openResources(this.plan.resources));
    this.emit(this.diarizer.gap(this.#openingGapSeconds));
    return this.diarizer;
  }

  #feedPcm(samples: Float32Array, readAt: number): void {
    const { format } = this.#pcm;
    if (!format) return;
    const diarizer = this.#open(format);
    this.#encodingCheck ??= new EncodingCheck(format);
    this.#encodingCheck.push(samples);
    this.#paceCheck ??= new PaceCheck(format);
    this.#paceCheck.push(samples.length, readAt);
    this.emit(diarizer.push(samples));
  }

  #readOpus(opus: OpusReader): void {
    opus.read(this.#feedOpus);
    const { format, warning } = opus;
    if (format) this.#open(format);
    if (warning) this.diarizer?.warn(warning);
  }

  readonly #feedOpus = (piece: Float32Array | number): void => {
    const diarizer = this.diarizer as Diarizer;
    this.emit(typeof piece === 'number' ? diarizer.gap(piece) : diarizer.push(piece));
  };
}

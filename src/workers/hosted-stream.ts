import { EncodingCheck } from '../audio/mistaken-encoding.js';
import { lender, PcmReader } from '../audio/pcm-reader.js';
import { createDiarizer } from '../diarizers/create.js';
import type { Diarizer } from '../diarizers/diarizer.js';
import { WhospokeError } from '../errors.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import { speakerEventSchema } from '../protocol/events.js';
import { errorMessage, type ServerMessage } from '../protocol/messages.js';
import type { Result } from '../protocol/result.js';
import {
  type Command,
  costOf,
  type Outcome,
  type Question,
  type Reply,
  type StreamPlan,
  WINDOW_COST,
} from './commands.js';
import { LabelJournal } from './label-journal.js';
import { PaceCheck } from './pace-check.js';
import { openResources } from './resources.js';

/** The most audio in one turn: 2 seconds at the lowest bit rate, which is about a millisecond of work. */
const TURN_BYTES = 16 * 1024;
/** Reporting less often than this would stall a fast sender; more often, cost a real-time one a reply per message. */
const REPORTED_COST = WINDOW_COST / 4;

/** Shared by a thread's streams, since a diarizer copies what it keeps. */
const lendSamples = lender(TURN_BYTES);

/** One stream's diarizer on a worker thread, with the commands that wait for it. */
export class HostedStream {
  readonly #setup: StreamPlan;
  readonly #reply: (reply: Reply) => void;
  readonly #reader: PcmReader;
  /** Made once the opening bytes have shown the real format. */
  #diarizer: Diarizer | undefined;
  #encodingCheck: EncodingCheck | undefined;
  #paceCheck: PaceCheck | undefined;
  /** Gaps before the first byte wait for the diarizer too, since a WAV header may follow them. */
  #openingGapSeconds = 0;
  readonly #commands: Command[] = [];
  /** When each was read from its socket, and the same for the last to be obeyed. */
  readonly #readTimes: number[] = [];
  readAt = 0;
  /** How much of the first command's audio has been taken. */
  #takenBytes = 0;
  #unreportedCost = 0;
  /** The last word on each speaker and on the phase, for a listener who joins late. */
  readonly #announced = new Map<string, ServerMessage>();
  readonly #journal = new LabelJournal();
  #labelledTo = 0;
  #settledTo = 0;
  #state: 'taking' | 'finishing' | 'closed' = 'taking';

  constructor(setup: StreamPlan, reply: (reply: Reply) => void) {
    this.#setup = setup;
    this.#reply = reply;
    this.#reader = new PcmReader(setup.format);
  }

  get hasWork(): boolean {
    if (this.#state !== 'taking') return this.#state === 'finishing';
    return this.#commands.length > 0 || this.#diarizer?.busy === true;
  }

  get duration(): number {
    return this.#diarizer?.duration ?? 0;
  }

  get labelledTo(): number {
    return this.#labelledTo;
  }

  enqueue(command: Command, readAt = Date.now()): void {
    if (this.#state !== 'taking') return;
    this.#readTimes.push(readAt);
    // Audio that has to wait must not hold on to the whole batch that it came in.
    this.#commands.push(command instanceof Uint8Array && this.hasWork ? new Uint8Array(command) : command);
  }

  close(): void {
    this.#state = 'closed';
  }

  /** Does a small, bounded piece of the waiting work. */
  takeTurn(): void {
    try {
      if (this.#diarizer?.busy) this.#emit(this.#diarizer.step());
      else if (this.#state === 'finishing') this.#conclude({ resultJson: JSON.stringify(this.#result()) });
      else if (this.#state === 'taking') this.#obey(this.#commands[0]);
    } catch (error) {
      if (error instanceof WhospokeError) {
        const resultJson = this.#diarizer && JSON.stringify(this.#diarizer.result());
        this.#conclude({ resultJson, error: { code: error.code, message: error.message } });
      } else {
        this.#conclude({ fault: error });
      }
    }
  }

  #obey(command: Command): void {
    this.readAt = this.#readTimes[0];
    if (command instanceof Uint8Array) {
      const slice = command.subarray(this.#takenBytes, this.#takenBytes + TURN_BYTES);
      this.#feed(this.#reader.push(slice, lendSamples));
      this.#takenBytes += slice.length;
      if (this.#takenBytes < command.length) return;
      this.#takenBytes = 0;
    } else if (command.type === 'snapshot') {
      this.#emit([{ type: 'result', final: false, ...this.#result() }]);
    } else if (command.type === 'question') {
      this.#reply(this.#answer(command).map((part) => JSON.stringify(part)));
    } else if (command.type === 'error') {
      this.#emit([command]);
    } else if (command.type === 'enrol') {
      this.#enrol(command.speaker, command.name);
    } else if (command.type === 'gap' && !this.#reader.started) {
      this.#openingGapSeconds += command.seconds;
    } else if (!this.#diarizer) {
      // The command comes round again once the held-back audio has been dealt with.
      this.#feed(this.#reader.flush());
      return;
    } else if (command.type === 'warning') {
      this.#diarizer.warn(command);
    } else if (command.type === 'gap') {
      this.#paceCheck?.gap();
      this.#emit(this.#diarizer.gap(command.seconds));
    } else {
      this.#emit(this.#diarizer.end());
      this.#state = 'finishing';
    }
    this.#commands.shift();
    this.#readTimes.shift();
    this.#unreportedCost += costOf(command);
    if (this.#unreportedCost < REPORTED_COST) return;
    this.#reply(this.#unreportedCost);
    this.#unreportedCost = 0;
  }

  #feed(samples: Float32Array): void {
    if (!this.#reader.format) return;
    if (!this.#diarizer) {
      this.#diarizer = this.#createDiarizer(this.#reader.format);
      this.#emit(this.#diarizer.gap(this.#openingGapSeconds));
    }
    this.#encodingCheck ??= new EncodingCheck(this.#reader.format);
    this.#encodingCheck.push(samples);
    this.#paceCheck ??= new PaceCheck(this.#reader.format);
    this.#paceCheck.push(samples.length, this.readAt);
    this.#emit(this.#diarizer.push(samples));
  }

  #createDiarizer(format: Omit<AudioFormat, 'encoding'>): Diarizer {
    return createDiarizer(this.#setup.options, format, openResources(this.#setup.resources));
  }

  #enrol(speaker: string, name: string): void {
    try {
      const diarizer = this.#diarizerSoFar();
      const { voiceprint, events } = diarizer.enrol(speaker, name);
      // A speaker who already had the name gains nothing, but the client still waits to hear.
      if (!events.some((event) => event.type === 'speaker' && event.name === name)) {
        const named = diarizer.result().speakers.filter((found) => found.name === name);
        events.push(...named.map((found) => speakerEventSchema.parse({ type: 'speaker', ...found })));
      }
      for (const event of events) this.#note(event);
      this.#reply({ speaker: { name, voiceprint }, confirmations: events.map((event) => JSON.stringify(event)) });
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      this.#emit([errorMessage(error, false)]);
    }
  }

  /** A question must not settle the format: the rest of a WAV header may be on its way. */
  #diarizerSoFar(): Diarizer {
    if (this.#diarizer) return this.#diarizer;
    const standIn = this.#createDiarizer(this.#setup.format);
    standIn.gap(this.#openingGapSeconds);
    return standIn;
  }

  #result(): Result {
    const result = this.#diarizerSoFar().result();
    return this.#paceCheck?.annotate(result) ?? result;
  }

  #answer({ about }: Question): object[] {
    if (about === 'checkpoint') return this.#journal.take(this.#diarizer);
    return about === 'past' ? this.#past() : [this.#result()];
  }

  #past(): ServerMessage[] {
    const past = [...this.#announced.values()];
    const to = this.#labelledTo;
    if (to === 0) return past;
    // A result also has labels that are not yet sent.
    const sent = this.#result().segments.filter(({ start }) => start < to);
    const segments = sent.map((segment) => ({ ...segment, end: Math.min(segment.end, to) }));
    return [...past, { type: 'segments', from: 0, to, settled_to: this.#settledTo, segments }];
  }

  #emit(messages: ServerMessage[]): void {
    for (const message of messages) {
      this.#note(message);
      this.#reply(JSON.stringify(message));
    }
  }

  #note(message: ServerMessage): void {
    this.#journal.note(message);
    if (message.type === 'segments') {
      this.#labelledTo = Math.max(this.#labelledTo, message.to);
      this.#settledTo = message.settled_to;
    } else if (message.type === 'speaker' || message.type === 'phase') {
      this.#announced.set(message.type === 'speaker' ? message.id : '', message);
    }
  }

  #conclude(outcome: Outcome): void {
    this.close();
    this.#reply(outcome);
  }
}

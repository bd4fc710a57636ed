import { WhospokeError } from '../errors.js';
import { errorMessage, type FlushedMessage, type ServerMessage } from '../protocol/messages.js';
import type { Command, Question, Reply, StreamPlan } from './commands.js';
import { LabelJournal } from './label-journal.js';
import { Replay, speakerEvent } from './replay.js';
import { StreamInput } from './stream-input.js';

/** Carries out one stream's commands, and gives the replies. It does not decide when. */
export class Responder {
  readonly replay = new Replay();
  readonly #journal = new LabelJournal();
  readonly input: StreamInput;
  /** Whether the diarizer has been given the flush or the end that is being obeyed. */
  #isUnderWay = false;
  #lastFlushed: FlushedMessage | undefined;

  constructor(
    plan: StreamPlan,
    private readonly reply: (reply: Reply) => void,
  ) {
    this.input = new StreamInput(
      plan,
      (events) => this.emit(events),
      () => reply({ type: 'opus' }),
    );
  }

  /** Returns false if the command must be given again, once the input is no longer busy. */
  obey(command: Command, readAt: number): boolean {
    const { input } = this;
    if (command.type === 'audio') {
      input.push(command.bytes, readAt);
    } else if (command.type === 'snapshot') {
      this.emit([{ type: 'result', final: false, ...input.result() }]);
    } else if (command.type === 'question') {
      this.reply({ type: 'answer', jsons: this.#answer(command).map((part) => JSON.stringify(part)) });
    } else if (command.type === 'error') {
      this.emit([command]);
    } else if (command.type === 'enrol') {
      this.#enrol(command.speaker, command.name);
    } else if (command.type === 'gap' && !input.isUndecided) {
      input.gap(command.seconds);
    } else if (command.type === 'flush' && !input.isBarePcm) {
      return this.#flush(command.id);
    } else if (!input.diarizer) {
      input.settle(readAt);
      return false;
    } else if (command.type === 'warning') {
      input.diarizer.warn(command);
    } else if (this.#isUnderWay) {
      this.reply({ type: 'ended', resultJson: JSON.stringify(input.result()), voiceprints: input.keptVoiceprints() });
    } else {
      this.#isUnderWay = true;
      input.settle(readAt);
      this.emit(input.diarizer.end());
      return false;
    }
    return true;
  }

  emit(messages: ServerMessage[]): void {
    for (const message of messages) this.reply({ type: 'message', json: this.#noted(message) });
  }

  fail(cause: unknown): void {
    if (cause instanceof WhospokeError) {
      const resultJson = this.input.diarizer && JSON.stringify(this.input.diarizer.result());
      const voiceprints = this.input.keptVoiceprints();
      this.reply({ type: 'ended', resultJson, voiceprints, error: { code: cause.code, message: cause.message } });
    } else {
      this.reply({ type: 'fault', cause });
    }
  }

  /** While a header is incomplete there is no diarizer, and no audio to label. */
  #flush(id: number | undefined): boolean {
    const { diarizer } = this.input;
    if (diarizer && !this.#isUnderWay) {
      this.#isUnderWay = true;
      this.emit(diarizer.flush());
      return false;
    }
    this.#isUnderWay = false;
    this.#lastFlushed = { type: 'flushed', to: this.replay.labelledTo, id };
    this.emit([this.#lastFlushed]);
    return true;
  }

  #enrol(speaker: string, name: string): void {
    try {
      const diarizer = this.input.diarizerSoFar();
      const { voiceprint, events } = diarizer.enrol(speaker, name);
      // A speaker who already had the name gains nothing, but the client still waits to hear.
      if (!events.some((event) => event.type === 'speaker' && event.name === name)) {
        const named = diarizer.result().speakers.filter((found) => found.name === name);
        events.push(...named.map(speakerEvent));
      }
      const confirmations = events.map((event) => this.#noted(event));
      this.reply({ type: 'enrolled', speaker: { name, voiceprint }, confirmations });
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      this.emit([errorMessage(error, false)]);
    }
  }

  #answer({ about }: Question): object[] {
    if (about === 'checkpoint') return this.#journal.take(this.input.diarizer);
    if (about === 'result') return [this.input.result()];
    const past = this.replay.messages(this.input.diarizer?.result().segments ?? []);
    return this.#lastFlushed ? [...past, this.#lastFlushed] : past;
  }

  /** Notes a message that is about to be sent, and returns it as JSON. */
  #noted(message: ServerMessage): string {
    this.#journal.note(message);
    this.replay.note(message);
    return JSON.stringify(message);
  }
}

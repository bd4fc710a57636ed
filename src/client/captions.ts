import type { ServerMessage } from '../protocol/messages.js';
import type { Speaker } from '../protocol/result.js';
import { REACH_SECONDS } from '../timeline/join/attribute.js';
import { type Utterance, utterancesOf } from '../timeline/join/utterances.js';
import type { TimedWord } from '../timeline/join/words.js';
import { Timeline } from '../timeline/timeline.js';

/** Replaces the utterances that the reader holds, from the index `from` to the last. */
export interface CaptionsUpdate {
  from: number;
  utterances: Utterance[];
}

/**
 * Live captions. Add a recogniser's words as they arrive, and iterate for utterances, which are corrected whenever the
 * labels are. An update costs what it touches, however long the session is.
 */
export class Captions implements AsyncIterable<CaptionsUpdate> {
  /** All the utterances, as of the last update. */
  readonly utterances: Utterance[] = [];
  /** What is known of each speaker, by id. */
  readonly speakers = new Map<string, Speaker>();

  readonly #timeline = new Timeline();
  #added: TimedWord[] = [];
  readonly #retracted = new Set<TimedWord>();
  /** The earliest time at which words or labels have changed since the last update. */
  #changedFrom = Infinity;
  #wordsEnded = false;
  #labelsEnded: { error?: unknown } | undefined;
  #wake = () => {};

  /** `messages` is a stream from `connect`, or what `watch` gives. The captions become its one reader. */
  constructor(messages: AsyncIterable<ServerMessage>) {
    this.#follow(messages).then(
      () => this.#endLabels({}),
      (error) => this.#endLabels({ error }),
    );
  }

  /** Takes the next words of a channel, in the order in which they were spoken. Times count from the first sample. */
  add(words: Iterable<TimedWord>): void {
    if (this.#wordsEnded) throw new TypeError('No words can be added after end().');
    const checked = [...words];
    if (!checked.every(({ word, start, end }) => typeof word === 'string' && [start, end].every(Number.isFinite))) {
      throw new TypeError('Each word must be like { word: "Hello", start: 1.2, end: 1.5 }, with times in seconds.');
    }
    for (const word of checked) {
      this.#added.push(word);
      this.#change(word.start);
    }
  }

  /** Takes back the words that start at or after a time, as when a recogniser revises its interim result. */
  retract(from: number, channel?: number): void {
    const isRetracted = (word: TimedWord) => word.start >= from && (channel === undefined || word.channel === channel);
    this.#added = this.#added.filter((word) => !isRetracted(word));
    for (const { end, words } of this.utterances) {
      if (end >= from) for (const word of words.filter(isRetracted)) this.#retracted.add(word);
    }
    this.#change(from);
  }

  /** Says that there are no more words. The iteration ends once the session has ended too. */
  end(): void {
    this.#wordsEnded = true;
    this.#change(0);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<CaptionsUpdate, void> {
    for (;;) {
      const update = this.#update();
      if (update) yield update;
      else if (this.#labelsEnded?.error) throw this.#labelsEnded.error;
      else if (this.#labelsEnded && this.#wordsEnded) return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  async #follow(messages: AsyncIterable<ServerMessage>): Promise<void> {
    for await (const message of messages) {
      if (message.type === 'speaker') this.speakers.set(message.id, message);
      if (message.type === 'segments') {
        this.#timeline.replace(message.from, message.to, message.segments);
        this.#change(message.from);
      }
      // A joined segment's confidence depends on how it was pieced together, and the result's is the one that counts.
      if (message.type === 'result' && message.final) this.#timeline.replace(0, Infinity, message.segments);
    }
  }

  #endLabels(outcome: { error?: unknown }): void {
    this.#labelsEnded = outcome;
    this.#change(0);
  }

  #change(time: number): void {
    this.#changedFrom = Math.min(this.#changedFrom, time);
    this.#wake();
  }

  #update(): CaptionsUpdate | undefined {
    if (this.#changedFrom === Infinity) return undefined;
    const held = this.utterances;
    const reached = held.findIndex(({ end }) => end >= this.#changedFrom - REACH_SECONDS);
    let from = Math.max(0, (reached < 0 ? held.length : reached) - 1);
    let fresh = this.#joinFrom(from);
    // The first utterance was joined without what came before it. If that changed it, more of the past is needed.
    for (let step = 1; from > 0 && !isSame(fresh[0], held[from]); step *= 2) {
      from = Math.max(0, from - step);
      fresh = this.#joinFrom(from);
    }
    this.#changedFrom = Infinity;
    this.#added = [];
    this.#retracted.clear();

    let kept = 0;
    while (isSame(fresh[kept], held[from + kept])) kept++;
    if (kept === fresh.length && from + kept === held.length) return undefined;
    const update = { from: from + kept, utterances: fresh.slice(kept) };
    held.length = update.from;
    for (const utterance of update.utterances) held.push(utterance);
    return update;
  }

  #joinFrom(index: number): Utterance[] {
    const held = this.utterances.slice(index).flatMap(({ words }) => words);
    const words = held.filter((word) => !this.#retracted.has(word)).concat(this.#added);
    const first = words.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
    const segments = this.#timeline.segments(first - REACH_SECONDS);
    return utterancesOf(words, { segments, speakers: [...this.speakers.values()] });
  }
}

function isSame(a: Utterance | undefined, b: Utterance | undefined): boolean {
  if (!a || !b || a.speaker !== b.speaker || a.words.length !== b.words.length) return false;
  return a.words.every((word, index) => word === b.words[index]);
}

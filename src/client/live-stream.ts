import { WhospokeError } from '../errors.js';
import type { SegmentsEvent, SpeakerEvent } from '../protocol/events.js';
import { MAX_GAP_SECONDS } from '../protocol/limits.js';
import type { ClientMessage, ReadyMessage, ResultMessage, ServerMessage } from '../protocol/messages.js';
import type { Result } from '../protocol/result.js';
import { Timeline } from '../timeline/timeline.js';
import { MESSAGE_BYTES } from './coalescer.js';
import { type Dial, ResumingSocket } from './resuming-socket.js';
import { bytesOf, encode, kindOf } from './samples.js';

/** A browser's WebSocket has no event for a drained buffer. */
const DRAIN_POLL_MILLISECONDS = 4;
/** Past this, unread `segments` events are folded into one, so that a caller who never iterates costs no memory. */
const MAX_UNREAD_SEGMENTS_EVENTS = 10_000;

/** One live session, resumed if its connection is lost. Iterate it for the server's messages; the iteration throws if the session fails. */
export class LiveStream implements AsyncIterable<ServerMessage> {
  /** The labels so far, kept current whether or not anyone iterates. */
  readonly timeline = new Timeline();
  /** What is known of each speaker, by id. */
  readonly speakers = new Map<string, SpeakerEvent>();
  /** The session's id, as the server's logs give it. */
  session = '';
  /** The audio format and the options in force. */
  options: ReadyMessage['options'] = {};
  /** Seconds of audio that have been labelled. */
  labelledTo = 0;

  readonly #socket: ResumingSocket;
  #unread: ServerMessage[] = [];
  #unreadSegmentsEvents = 0;
  #wakers: (() => void)[] = [];
  /** One for each `snapshot` call that the server has yet to answer, oldest first. */
  readonly #snapshots: { result?: Result }[] = [];
  /** Known from the first audio. A WAV header overrides the encoding, so what follows one is never converted. */
  #isWav: boolean | undefined;
  #flushes = 0;
  #flushed = { id: 0, to: 0 };
  /** Set while a Blob is being read, and settled once all that was given after it has been sent too. */
  #backlog: Promise<void> | undefined;
  #endSent = false;
  #outcome: Result | WhospokeError | undefined;

  static async open(dial: Dial): Promise<LiveStream> {
    const stream = new LiveStream(dial);
    await stream.#until(() => stream.session || undefined);
    return stream;
  }

  private constructor(dial: Dial) {
    this.#socket = new ResumingSocket(dial, {
      onMessage: (message) => this.#receive(message),
      onFailure: (error) => this.#conclude(error),
    });
  }

  /** Whether the connection is lost and being replaced. Audio that is sent meanwhile is kept. */
  get isReconnecting(): boolean {
    return this.#socket.isReconnecting;
  }

  /**
   * Sends bytes, cut anywhere, a MediaRecorder's Blob, or samples, which are converted to the stream's encoding. Await
   * it: it resolves once there is room for more. The buffer may be reused at once.
   */
  async send(audio: ArrayBuffer | ArrayBufferView | Blob): Promise<void> {
    this.#assertOpen();
    const cut = isBlob(audio) ? audio.arrayBuffer().then((bytes) => this.#cut(bytes)) : this.#cut(audio);
    this.#inOrder(cut, (messages) => {
      for (const message of messages) this.#socket.send(message);
    });
    if (this.#backlog) await this.#backlog;
    while (this.#socket.isFull && !this.#outcome) {
      await new Promise((resolve) => setTimeout(resolve, DRAIN_POLL_MILLISECONDS));
    }
    if (this.#outcome instanceof WhospokeError) throw this.#outcome;
  }

  /** Moves time on through audio that is missing, as on mute or hold. */
  gap(seconds: number): void {
    // The server's refusal would come too late to stop the audio that follows from being timed wrongly.
    if (!(seconds >= 0 && seconds <= MAX_GAP_SECONDS)) {
      throw new WhospokeError('invalid_message', `A gap must be 0 to ${MAX_GAP_SECONDS} seconds, not ${seconds}.`);
    }
    this.#tell({ type: 'gap', seconds });
  }

  /** Holds the session open while there is no audio to send. */
  keepalive(): void {
    this.#tell({ type: 'keepalive' });
  }

  /** Has all the audio sent so far labelled now. Resolves with the time reached, once `timeline` holds those labels. */
  async flush(): Promise<number> {
    this.#assertOpen();
    const id = ++this.#flushes;
    this.#inOrder(id, () => this.#socket.flush(id));
    return this.#until(() => (this.#flushed.id >= id ? this.#flushed.to : undefined));
  }

  /** The result for the audio sent so far. The stream goes on. */
  async snapshot(): Promise<Result> {
    this.#tell({ type: 'snapshot' });
    const request: { result?: Result } = {};
    this.#snapshots.push(request);
    return this.#until(() => request.result);
  }

  /** Says that there is no more audio, and waits for the final result. */
  async end(): Promise<Result> {
    if (!this.#endSent) this.#tell({ type: 'end' });
    this.#endSent = true;
    return this.#until(() => (this.#outcome instanceof WhospokeError ? undefined : this.#outcome));
  }

  /** Ends the session without waiting for its result, which stays in `/sessions`. */
  close(): void {
    // What waits behind a Blob is given up, so `end` must not wait there.
    if (!this.#outcome && (!this.#endSent || this.#backlog)) this.#socket.send(JSON.stringify({ type: 'end' }));
    this.#conclude(new WhospokeError('closed', 'The stream was closed.'));
  }

  /** Who speaks most between two times, for labelling a recogniser's word. */
  speakerAt(start: number, end = start): string | undefined {
    return this.timeline.speakerAt(start, end);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<ServerMessage, void> {
    for (;;) {
      const message = this.#unread.shift();
      if (message?.type === 'segments') this.#unreadSegmentsEvents--;
      if (message) yield message;
      else if (!this.#outcome) await this.#change();
      else if (this.#outcome instanceof WhospokeError && this.#outcome.code !== 'closed') throw this.#outcome;
      else return;
    }
  }

  #tell(message: ClientMessage): void {
    this.#assertOpen();
    this.#inOrder(JSON.stringify(message), (text) => this.#socket.send(text));
  }

  #cut(audio: ArrayBuffer | ArrayBufferView): Uint8Array<ArrayBuffer>[] {
    const given = bytesOf(audio);
    if (given.length > 0) this.#isWav ??= /^(RIFF|RF64|BW64)/.test(String.fromCharCode(...given.subarray(0, 4)));
    const bytes = this.#isWav ? given : encode(audio, this.options.encoding);
    return Array.from({ length: Math.ceil(bytes.length / MESSAGE_BYTES) }, (_, index) =>
      bytes.slice(index * MESSAGE_BYTES, (index + 1) * MESSAGE_BYTES),
    );
  }

  /** Blobs take time to read, and may finish in any order. What is given after one waits for it. */
  #inOrder<Item>(item: Item | Promise<Item>, send: (item: Item) => void): void {
    if (!this.#backlog && !(item instanceof Promise)) {
      send(item);
      return;
    }
    const backlog: Promise<void> = Promise.all([item, this.#backlog]).then(
      ([ready]) => {
        if (this.#backlog === backlog) this.#backlog = undefined;
        if (!this.#outcome) send(ready);
      },
      (cause) => this.#conclude(new WhospokeError('invalid_audio', `A Blob could not be read: ${cause}`)),
    );
    this.#backlog = backlog;
  }

  #assertOpen(): void {
    if (this.#outcome instanceof WhospokeError) throw this.#outcome;
    if (this.#endSent) throw new WhospokeError('closed', 'The stream has ended.');
  }

  #receive(message: ServerMessage): void {
    this.#unread.push(message);
    if (message.type === 'ready') ({ session: this.session, options: this.options } = message);
    if (message.type === 'speaker') this.speakers.set(message.id, message);
    if (message.type === 'segments') this.#onSegments(message);
    if (message.type === 'flushed') this.#flushed = { id: message.id ?? 0, to: message.to };
    if (message.type === 'result') this.#onResult(message);
    this.#wake();
  }

  #onSegments(event: SegmentsEvent): void {
    this.timeline.replace(event.from, event.to, event.segments);
    this.labelledTo = Math.max(this.labelledTo, event.to);
    if (++this.#unreadSegmentsEvents <= MAX_UNREAD_SEGMENTS_EVENTS) return;
    const whole = { ...event, from: 0, to: this.labelledTo, segments: this.timeline.segments() };
    this.#unread = [...this.#unread.filter(({ type }) => type !== 'segments'), whole];
    this.#unreadSegmentsEvents = 1;
  }

  #onResult({ type: _, final, ended_by, ...result }: ResultMessage): void {
    for (const request of this.#snapshots.splice(0, final ? Infinity : 1)) request.result = result;
    if (final && !ended_by) this.#flushed = { id: Infinity, to: result.duration };
    // Such a result lacks the audio that came later, which the caller must not overlook.
    if (ended_by)
      this.#conclude(
        new WhospokeError(ended_by, `The server ended the session at ${result.duration} s (${ended_by}).`),
      );
    else if (final) this.#conclude(result);
  }

  #conclude(outcome: Result | WhospokeError): void {
    this.#outcome ??= outcome;
    this.#socket.close();
    this.#wake();
  }

  /** Waits for `read` to give a value, unless the session fails first. */
  async #until<T>(read: () => T | undefined): Promise<T> {
    for (;;) {
      const value = read();
      if (value !== undefined) return value;
      if (this.#outcome instanceof WhospokeError) throw this.#outcome;
      await this.#change();
    }
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#wakers.push(resolve));
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }
}

function isBlob(audio: unknown): audio is Blob {
  return ['Blob', 'File'].includes(kindOf(audio));
}

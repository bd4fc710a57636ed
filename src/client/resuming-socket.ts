import type { ReadyMessage, ServerMessage } from '../protocol/messages.js';
import { Coalescer } from './coalescer.js';
import { Outbox, type Outgoing } from './outbox.js';
import { connectionError, hangUp, listen, type SocketListener } from './socket.js';

const MAX_UNSENT_BYTES = 512 * 1024;
/** Kept while there is no connection: 8 minutes at 16 kHz, so that a live source need not wait. */
const MAX_KEPT_BYTES = 16 * 1024 * 1024;
/** How often the server is asked what it has. */
const ACK_BYTES = 1024 * 1024;
const ACK_MILLISECONDS = 5000;
/** A connection that owes an answer and says nothing for this long is dead, though no one has closed it. */
const SILENCE_MILLISECONDS = 15_000;
const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 3000;

const [ACK, SNAPSHOT, END] = ['ack', 'snapshot', 'end'].map((type) => JSON.stringify({ type }));

/** Opens a WebSocket: for a new session, or with the secret of one to resume. */
export type Dial = (resume?: string) => WebSocket;

/** A session's connection, which replaces a lost socket and delivers each message exactly once. */
export class ResumingSocket {
  readonly #outbox = new Outbox();
  #socket: WebSocket;
  /** Set while the socket is ready. */
  #writer: Coalescer | undefined;
  #state: 'dialling' | 'ready' | 'closed' = 'dialling';
  #ready: ReadyMessage | undefined;
  #lostAt = 0;
  #tries = 0;
  /** The pause before the next try, or the wait for an answer. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #unansweredSnapshots = 0;
  #askedFlush = 0;
  #answeredFlush = 0;
  #unaskedBytes = 0;
  #askedAt = performance.now();

  constructor(
    private readonly dial: Dial,
    private readonly listener: Omit<SocketListener, 'onClose'>,
  ) {
    this.#socket = this.#connect();
  }

  get isReconnecting(): boolean {
    return this.#state === 'dialling' && this.#ready !== undefined;
  }

  get isFull(): boolean {
    return this.#state === 'ready'
      ? this.#socket.bufferedAmount > MAX_UNSENT_BYTES
      : this.#outbox.bytes > MAX_KEPT_BYTES;
  }

  /** The item is kept, and must not change. */
  send(item: Outgoing): void {
    if (this.#unaskedBytes >= ACK_BYTES || performance.now() - this.#askedAt >= ACK_MILLISECONDS) {
      this.#unaskedBytes = 0;
      this.#askedAt = performance.now();
      this.send(ACK);
    }
    this.#unaskedBytes += item.length;
    if (item === SNAPSHOT) this.#unansweredSnapshots++;
    this.#outbox.add(item);
    this.#writer?.send(item);
    if (this.#state === 'ready' && !this.#timer && isQuestion(item)) this.#awaitAnswer();
  }

  /** Ids must rise. A resumed session repeats its last answer, so no flush is sent twice. */
  flush(id: number): void {
    this.#askedFlush = id;
    this.send(JSON.stringify({ type: 'flush', id }));
    if (this.#state === 'ready' && !this.#timer) this.#awaitAnswer();
  }

  close(): void {
    this.#state = 'closed';
    this.#outbox.items = [];
    this.#hangUp();
  }

  #connect(): WebSocket {
    const socket = this.dial(this.#ready?.resume);
    listen(socket, {
      onMessage: (message) => this.#receive(message),
      onFailure: (error) => this.listener.onFailure(error),
      onClose: (cause) => this.#onLost(cause),
    });
    this.#awaitAnswer();
    return socket;
  }

  #hangUp(): void {
    clearTimeout(this.#timer);
    this.#writer?.clear();
    this.#writer = undefined;
    hangUp(this.#socket);
  }

  #awaitAnswer(): void {
    this.#timer = setTimeout(() => this.#onLost('no answer'), SILENCE_MILLISECONDS);
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'ready') this.#onReady(message);
    if (message.type === 'ack') this.#outbox.confirm(message);
    if (message.type === 'result' && this.#unansweredSnapshots > 0) this.#unansweredSnapshots--;
    if (message.type === 'flushed') this.#answeredFlush = message.id ?? 0;
    if (this.#timer) {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      const isOwed = this.#unansweredSnapshots > 0 || this.#answeredFlush < this.#askedFlush;
      if (isOwed || this.#outbox.items.some((item) => item === ACK || item === END)) this.#awaitAnswer();
    }
    if (message.type !== 'ack') this.listener.onMessage(message);
  }

  #onReady(ready: ReadyMessage): void {
    if (this.#ready) this.#outbox.confirm(ready);
    this.#ready = ready;
    this.#state = 'ready';
    this.#tries = 0;
    // The answers that were on their way are lost with the old socket.
    const { items } = this.#outbox;
    const lost = this.#unansweredSnapshots - items.filter((item) => item === SNAPSHOT).length;
    for (let i = 0; i < lost; i++) items.unshift(SNAPSHOT);
    this.#writer = new Coalescer(this.#socket);
    for (const item of items) this.#writer.send(item);
  }

  #onLost(cause: string): void {
    this.#hangUp();
    if (this.#state === 'ready') this.#lostAt = performance.now();
    this.#state = 'dialling';
    if (this.#ready && performance.now() - this.#lostAt < 1000 * this.#ready.resume_seconds) {
      // At random, so that clients who were cut off together do not come back together.
      const pause = Math.random() * Math.min(FIRST_PAUSE_MILLISECONDS * 2 ** this.#tries++, LONGEST_PAUSE_MILLISECONDS);
      this.#timer = setTimeout(() => (this.#socket = this.#connect()), pause);
    } else {
      this.listener.onFailure(connectionError(this.#socket, cause, this.#ready !== undefined));
    }
  }
}

function isQuestion(item: Outgoing): boolean {
  return item === ACK || item === SNAPSHOT || item === END;
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Writable } from 'node:stream';
import * as ws from 'ws';
import type { ReadyMessage, ServerMessage } from '../src/protocol/messages.js';
import { frameOf, type Tape } from './tape.js';

// ws exports its parser of frames, but its types leave that out.
const { Receiver } = ws as unknown as { Receiver: new (options: object) => Writable };

const UPGRADE = [
  'Connection: Upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  `Sec-WebSocket-Key: ${randomBytes(16).toString('base64')}`,
];
const END_OF_HEAD = '\r\n\r\n';
const END = frameOf('text', Buffer.from('{"type":"end"}'));
const NO_BYTES = Buffer.alloc(0);
const CLOSE = frameOf('close', NO_BYTES);
/** Every socket reads into this, which spares Node an allocation of 64 KiB for each message. */
const READ_BUFFER = Buffer.alloc(64 * 1024);
const SEGMENTS_HEAD = /^{"type":"segments","from":[^,]+,"to":([^,]+),/;

export function now(): number {
  return performance.now() / 1000;
}

/**
 * A client that costs little beside the server. On a bare TCP socket, it writes a handshake and frames that are already
 * made, and parses few replies.
 */
export class Caller {
  /** The final result as the server wrote it, or the code of what came instead. */
  readonly outcome: Promise<{ result?: string; error?: string }>;
  /** Gets each range that labels new audio. */
  onLabels?: (from: number, to: number) => void;
  /** Frames written so far. */
  sent = 0;
  #settle: (outcome: Awaited<Caller['outcome']>) => void = () => {};
  #socket: Socket | undefined;
  /** The same socket, while the server is listening. */
  #wire: Socket | undefined;
  #ready: ReadyMessage | undefined;
  #labelledTo = 0;
  #endSent = false;

  constructor(
    private readonly url: string,
    readonly tape: Tape,
  ) {
    this.outcome = new Promise((resolve) => (this.#settle = resolve));
  }

  /** Whether the server gave it a session. */
  connect(query: object): Promise<boolean> {
    const { host, hostname, port } = new URL(this.url);
    const request = `GET /stream?${new URLSearchParams(query as Record<string, string>)} HTTP/1.1`;
    const receiver = new Receiver({ skipUTF8Validation: true });
    /** The answer to the handshake, until it is whole. */
    let head: Buffer | undefined = NO_BYTES;
    function onRead(length: number): boolean {
      const bytes = Buffer.concat([head ?? NO_BYTES, READ_BUFFER.subarray(0, length)]);
      const end = head && bytes.indexOf(END_OF_HEAD);
      head = end === -1 ? bytes : undefined;
      const frames = end === undefined ? bytes : bytes.subarray(end + END_OF_HEAD.length);
      if (!head && frames.length > 0) receiver.write(frames);
      return true;
    }
    const onread = { buffer: READ_BUFFER, callback: onRead };
    const socket = connect({ host: hostname, port: Number(port), noDelay: true, onread });
    socket.write([request, `Host: ${host}`, ...UPGRADE].join('\r\n') + END_OF_HEAD);
    this.#socket = socket;
    return new Promise((resolve) => {
      const conclude = (outcome: Awaited<Caller['outcome']>) => {
        this.#wire = undefined;
        this.#settle(outcome);
        resolve(false);
      };
      // A close follows.
      socket.on('error', () => {});
      socket.on('close', () => conclude({ error: 'connection_lost' }));
      // What follows an answer other than 101 is not frames.
      receiver.on('error', () => socket.destroy());
      receiver.on('conclude', () => socket.end(CLOSE));
      receiver.on('message', (bytes: Buffer) => {
        const to = Number(SEGMENTS_HEAD.exec(bytes.toString('latin1', 0, 64))?.[1]);
        if (to > this.#labelledTo) {
          this.onLabels?.(this.#labelledTo, to);
          this.#labelledTo = to;
        }
        if (to >= 0) return;
        const message: ServerMessage = JSON.parse(String(bytes));
        if (message.type === 'result' && message.final) conclude({ result: String(bytes) });
        if (message.type === 'error') conclude({ error: message.code });
        if (message.type !== 'ready') return;
        this.#ready = message;
        this.#wire = socket;
        this.sent = message.received_bytes / this.tape.messageBytes;
        this.#endSent = message.received_texts > 0;
        resolve(true);
      });
    });
  }

  /** Drops the connection without a word, and resumes. */
  cut(): Promise<boolean> {
    this.#wire = undefined;
    this.#socket?.removeAllListeners('close').destroy();
    return this.connect({ resume: this.#ready?.resume });
  }

  /** Writes the tape up to a frame, and `end` after the last. */
  playTo(count: number): void {
    const { frames } = this.tape;
    if (!this.#wire || this.#endSent) return;
    while (this.sent < Math.min(count, frames.length)) this.#wire.write(frames[this.sent++]);
    this.#endSent = this.sent === frames.length;
    if (this.#endSent) this.#wire.write(END);
  }

  /** Plays up to a frame as fast as the server takes it. */
  async rushTo(count = this.tape.frames.length): Promise<void> {
    while (this.#wire && this.sent < count) {
      const wire = this.#wire;
      this.playTo(Math.min(count, this.sent + 100));
      if (wire.writableNeedDrain) await once(wire, 'drain');
    }
  }
}

import type { Outgoing } from './outbox.js';

/** The size of message that the server takes best. */
export const MESSAGE_BYTES = 64 * 1024;
const HOLD_MILLISECONDS = 4;

/**
 * Writes to a socket. Audio that would only queue behind earlier audio is joined into larger messages, which cost both
 * ends less. A live source on a sound connection is never held back.
 */
export class Coalescer {
  #held: Uint8Array<ArrayBuffer>[] = [];
  #heldBytes = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly socket: Pick<WebSocket, 'send' | 'bufferedAmount'>) {}

  send(item: Outgoing): void {
    const mustGo = typeof item === 'string' || this.socket.bufferedAmount === 0;
    if (mustGo || this.#heldBytes + item.length > MESSAGE_BYTES) this.#release();
    if (mustGo) {
      this.socket.send(item);
      return;
    }
    this.#held.push(item);
    this.#heldBytes += item.length;
    this.#timer ??= setTimeout(() => this.#release(), HOLD_MILLISECONDS);
  }

  /** Drops what is held. */
  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#held = [];
    this.#heldBytes = 0;
  }

  #release(): void {
    if (this.#held.length === 0) return;
    const joined = new Uint8Array(this.#heldBytes);
    let at = 0;
    for (const piece of this.#held) {
      joined.set(piece, at);
      at += piece.length;
    }
    this.clear();
    this.socket.send(joined);
  }
}

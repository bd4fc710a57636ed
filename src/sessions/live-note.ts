import type { SessionInfo } from '../protocol/sessions.js';
import type { Caller, SessionRecord } from '../store/session-records.js';

export interface LiveSession {
  opener: Caller;
  info: SessionInfo;
  state: string;
  checkpoint(): Promise<string[] | undefined>;
}

/** What the store has yet to be told of one live session. */
export class LiveNote {
  #written: { status: string; at: number } | undefined;
  #askedAt = Date.now();
  #isAsking = false;
  /** The thread's answer: a checkpoint, or none. Until that is written, later changes gather on the thread. */
  #answer: string[] | undefined;
  #serial = 0;

  constructor(
    readonly session: LiveSession,
    private readonly everyMilliseconds: number,
  ) {}

  /** A thread that is slow to answer must not make its node look dead. */
  get isDue(): boolean {
    if (this.#answer || this.#written?.status !== this.session.info.status) return true;
    return Date.now() - this.#written.at > 2 * this.everyMilliseconds;
  }

  /** Asks for the next checkpoint, if it is time. */
  ask(): void {
    if (this.#isAsking || this.#answer || Date.now() - this.#askedAt < this.everyMilliseconds) return;
    this.#isAsking = true;
    this.#askedAt = Date.now();
    void this.session.checkpoint().then((answer) => {
      this.#isAsking = false;
      this.#answer = answer;
    });
  }

  /** The record to write now, and what to call once it is stored. */
  draft(retentionSeconds: number): { record: SessionRecord; onWritten(): void } {
    const { opener, info } = this.session;
    const at = Date.now();
    const answer = this.#answer;
    const expires_at = new Date(at + 1000 * retentionSeconds).toISOString();
    const checkpoint = answer?.[0] ? { serial: this.#serial, json: answer[0] } : undefined;
    return {
      record: { opener, info: { ...info, expires_at }, notedAt: at, checkpoint },
      onWritten: () => {
        this.#written = { status: info.status, at };
        if (answer) this.#answer = undefined;
        if (checkpoint) this.#serial++;
      },
    };
  }
}

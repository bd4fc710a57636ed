import type { LimitFunction } from 'p-limit';
import type { SessionRecord } from '../store/session-records.js';
import { type ArchiveContext, SESSIONS_PER_WRITE } from './archive.js';
import type { Session } from './session.js';

export interface LiveNotesContext extends Pick<ArchiveContext, 'log' | 'store'> {
  retentionSeconds: number;
  /** How often a live session's new labels are stored. */
  checkpointSeconds: number;
}

/** What the store has yet to be told of one live session. */
interface Note {
  session: Session;
  written?: { status: string; at: number };
  /** It is infinite until the thread has answered. */
  askedAt: number;
  /** The thread's answer: a checkpoint, or none. Until that is written, later changes gather on the thread. */
  answer?: string[];
  serial: number;
}

/** Stores the live sessions and their new labels as they go, so that both outlast the server. */
export class LiveNotes {
  readonly #notes = new WeakMap<Session, Note>();
  #isWriting = false;
  #isFailing = false;

  constructor(
    private readonly context: LiveNotesContext,
    private readonly inOrder: LimitFunction,
  ) {}

  /** It is called often, and writes only what is due. */
  update(live: Session[]): void {
    const notes = live.map((session) => this.#noteOf(session));
    const now = Date.now();
    for (const note of notes) {
      if (!note.answer && now - note.askedAt >= 1000 * this.context.checkpointSeconds) void this.#ask(note, now);
    }
    if (this.#isWriting) return;
    this.#isWriting = true;
    this.inOrder(() => this.#write(notes.filter((note) => this.#isDue(note))))
      .catch((err: unknown) => {
        // The next call tries again.
        if (!this.#isFailing) this.context.log.error({ err }, 'live labels could not be stored');
        this.#isFailing = true;
      })
      .finally(() => (this.#isWriting = false));
  }

  #noteOf(session: Session): Note {
    const note = this.#notes.get(session) ?? { session, askedAt: Date.now(), serial: 0 };
    this.#notes.set(session, note);
    return note;
  }

  /** Asks for the next checkpoint. */
  async #ask(note: Note, now: number): Promise<void> {
    note.askedAt = Infinity;
    note.answer = await note.session.ask('checkpoint');
    note.askedAt = now;
  }

  /** A thread that is slow to answer must not make its node look dead. */
  #isDue({ session, answer, written }: Note): boolean {
    if (answer || written?.status !== session.status) return true;
    return Date.now() - written.at > 2000 * this.context.checkpointSeconds;
  }

  async #write(due: Note[]): Promise<void> {
    while (due.length > 0) {
      const batch = due.splice(0, SESSIONS_PER_WRITE).filter(({ session }) => session.state !== 'closed');
      if (batch.length === 0) continue;
      const at = Date.now();
      const expires_at = new Date(at + 1000 * this.context.retentionSeconds).toISOString();
      // An answer that comes during the write is left for the next one.
      const answered = batch.filter(({ answer }) => answer);
      const records = batch.map(
        ({ session, answer, serial }): SessionRecord => ({
          opener: session.opener,
          info: { ...session.info, expires_at },
          notedAt: at,
          checkpoint: answer?.[0] ? { serial, json: answer[0] } : undefined,
        }),
      );
      await this.context.store.sessions.write(records);
      for (const [index, note] of batch.entries()) note.written = { status: records[index].info.status, at };
      for (const note of answered) {
        if (note.answer?.[0]) note.serial++;
        note.answer = undefined;
      }
      this.#isFailing = false;
    }
  }
}

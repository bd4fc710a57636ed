import type { BaseLogger } from 'pino';
import type { SessionFilter, SessionInfo, SessionPage } from '../protocol/sessions.js';
import { type Caller, type FinishedSession, reaches } from '../store/session-records.js';
import type { Store } from '../store/store.js';
import { restoreResult } from '../workers/label-journal.js';
import { LiveNote, type LiveSession } from './live-note.js';

const SWEEP_SECONDS = 60;
const RETRY_MILLISECONDS = 5000;
const SESSIONS_PER_WRITE = 100;

export interface ArchiveContext {
  log: Pick<BaseLogger, 'error'>;
  store: Store;
  /** In a cluster, this node's name. It begins each session's id and secret, for a load balancer to route by. */
  node?: string;
  retentionSeconds: number;
  /** How often a live session's new labels are stored. */
  checkpointSeconds: number;
  /** While the store fails, this many results wait in memory. */
  maxSessions: number;
  /** Puts a stored session in the webhook queue. */
  deliver(id: string): Promise<void>;
}

/** Writes sessions to the store: live ones as they go, and finished ones, which wait in memory until then. */
export class Archive {
  readonly #unwritten = new Map<string, FinishedSession>();
  readonly #notes = new WeakMap<LiveSession, LiveNote>();
  #isNoting = false;
  #isNotingFailing = false;
  #writing: Promise<void> = Promise.resolve();
  #sweeper: NodeJS.Timeout | undefined;
  /** Set while the store is failing. One try then serves all the sessions that end meanwhile. */
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly context: ArchiveContext) {}

  /** The finished sessions that are not in the store. */
  get unstored(): number {
    return this.#unwritten.size;
  }

  start(): void {
    const { store, log, retentionSeconds } = this.context;
    const sweep = () => {
      this.#writing = this.#writing
        .then(() => store.sessions.eraseExpired())
        .catch((err: unknown) => log.error({ err }, 'expiry failed'));
    };
    this.#sweeper = setInterval(sweep, 1000 * Math.min(SWEEP_SECONDS, retentionSeconds));
    sweep();
  }

  add(finished: FinishedSession): void {
    this.#unwritten.set(finished.info.id, finished);
    this.#write();
  }

  /** Stores the live sessions and their new labels. It is called often, and writes only what is due. */
  note(live: LiveSession[]): void {
    const notes = live.map((session) => this.#noteOf(session));
    for (const note of notes) note.ask();
    if (this.#isNoting) return;
    this.#isNoting = true;
    this.#writing = this.#writing
      .then(() => this.#noteAll(notes.filter(({ isDue }) => isDue)))
      .catch((err: unknown) => {
        // The next call tries again.
        if (!this.#isNotingFailing) this.context.log.error({ err }, 'live labels could not be stored');
        this.#isNotingFailing = true;
      })
      .finally(() => (this.#isNoting = false));
  }

  async find(id: string): Promise<FinishedSession | undefined> {
    return this.#unwritten.get(id) ?? this.context.store.sessions.find(id);
  }

  /** A page of a caller's finished sessions and their `live` ones together. */
  async list(caller: Caller, live: SessionInfo[], filter: SessionFilter): Promise<SessionPage> {
    const { status, external_id, limit, cursor } = filter;
    const unwritten = [...this.#unwritten.values()]
      .filter(({ opener }) => reaches(caller, opener))
      .map(({ info }) => info);
    const held = [...live, ...unwritten].filter(
      (info) =>
        (!status || info.status === status) &&
        (!external_id || info.external_id === external_id) &&
        (!cursor || cursorOf(info) < cursor),
    );
    const stored = await this.context.store.sessions.list(caller, { ...filter, limit: limit + 1 }, this.context.node);
    // One may have been written meanwhile.
    const all = [...new Map([...held, ...stored].map((info) => [cursorOf(info), info]))];
    all.sort(([a], [b]) => (a < b ? 1 : -1));
    const sessions = all.slice(0, limit).map(([, info]) => info);
    return { sessions, next_cursor: all.length > limit ? all[limit - 1][0] : null };
  }

  async erase(id: string): Promise<void> {
    this.#unwritten.delete(id);
    // A write that is under way would bring it back.
    await this.#writing;
    await this.context.store.sessions.erase(id);
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#writing = this.#writing.then(() => this.#writeAll());
    await this.#writing;
    clearTimeout(this.#retry);
  }

  #write(): void {
    this.#writing = this.#writing.then(() => (this.#retry ? undefined : this.#writeAll()));
  }

  #noteOf(session: LiveSession): LiveNote {
    const note = this.#notes.get(session) ?? new LiveNote(session, 1000 * this.context.checkpointSeconds);
    this.#notes.set(session, note);
    return note;
  }

  async #noteAll(due: LiveNote[]): Promise<void> {
    while (due.length > 0) {
      const batch = due.splice(0, SESSIONS_PER_WRITE).filter(({ session }) => session.state !== 'closed');
      if (batch.length === 0) continue;
      const drafts = batch.map((note) => note.draft(this.context.retentionSeconds));
      await this.context.store.sessions.write(drafts.map(({ record }) => record));
      for (const { onWritten } of drafts) onWritten();
      this.#isNotingFailing = false;
    }
  }

  async #writeAll(): Promise<void> {
    const { store, log, maxSessions, deliver } = this.context;
    try {
      while (this.#unwritten.size > 0) {
        const batch = [...this.#unwritten.values()].slice(0, SESSIONS_PER_WRITE);
        // One whose thread died, or was not waited for, still has the labels that were stored as it went.
        for (const each of batch) each.resultJson ??= restoreResult(await store.sessions.checkpoints(each.info.id));
        await store.sessions.write(batch);
        for (const { info } of batch) this.#unwritten.delete(info.id);
        for (const { info } of batch) if (info.webhook) await deliver(info.id);
      }
    } catch (err) {
      const dropped = [...this.#unwritten.keys()].slice(0, -maxSessions);
      for (const id of dropped) this.#unwritten.delete(id);
      log.error({ err, waiting: this.#unwritten.size, dropped }, 'results could not be stored');
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => {
        this.#retry = undefined;
        this.#write();
      }, RETRY_MILLISECONDS);
    }
  }
}

function cursorOf({ created_at, id }: SessionInfo): string {
  return `${Date.parse(created_at)}_${id}`;
}

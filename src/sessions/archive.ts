import type { BaseLogger } from 'pino';
import type { SessionFilter, SessionInfo, SessionPage } from '../protocol/sessions.js';
import { type Caller, type FinishedSession, reaches } from '../store/session-records.js';
import type { Store } from '../store/store.js';

const SWEEP_SECONDS = 60;
const RETRY_MILLISECONDS = 5000;
const SESSIONS_PER_WRITE = 100;
/** A live session's row is written again after a third of this, so a dead node's sessions leave the lists by themselves. */
const NOTE_MILLISECONDS = 30_000;

export interface ArchiveContext {
  log: Pick<BaseLogger, 'error'>;
  store: Store;
  /** In a cluster, this node's name. It begins each session's id and secret, for a load balancer to route by. */
  node?: string;
  retentionSeconds: number;
  /** While the store fails, this many results wait in memory. */
  maxSessions: number;
  /** Puts a stored session in the webhook queue. */
  deliver(id: string): Promise<void>;
}

interface LiveSession {
  opener: Caller;
  info: SessionInfo;
  state: string;
}

/** Finished sessions: in memory until they are written, then in the store until they expire. */
export class Archive {
  readonly #unwritten = new Map<string, FinishedSession>();
  readonly #noted = new WeakMap<LiveSession, { status: string; at: number }>();
  #isNoting = false;
  #writing: Promise<void> = Promise.resolve();
  #sweeper: NodeJS.Timeout | undefined;
  /** Set while the store is failing. One try then serves all the sessions that end meanwhile. */
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly context: ArchiveContext) {}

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

  /** Lets other nodes list this node's live sessions. It is called often, and writes only what is new or old. */
  note(live: LiveSession[]): void {
    if (this.#isNoting || this.#retry) return;
    this.#isNoting = true;
    this.#writing = this.#writing
      .then(() => this.#noteAll(live))
      // The next call tries again, and the health check tells of an outage.
      .catch(() => {})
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

  async #noteAll(live: LiveSession[]): Promise<void> {
    const at = Date.now();
    const expires_at = new Date(at + NOTE_MILLISECONDS).toISOString();
    const due = live.filter((session) => {
      const noted = this.#noted.get(session);
      return noted?.status !== session.info.status || at - noted.at > NOTE_MILLISECONDS / 3;
    });
    while (due.length > 0) {
      const batch = due.splice(0, SESSIONS_PER_WRITE).filter(({ state }) => state !== 'closed');
      const records = batch.map(({ opener, info }) => ({ opener, info: { ...info, expires_at } }));
      if (records.length > 0) await this.context.store.sessions.write(records);
      for (const [i, session] of batch.entries()) this.#noted.set(session, { status: records[i].info.status, at });
    }
  }

  async #writeAll(): Promise<void> {
    const { store, log, maxSessions, deliver } = this.context;
    try {
      while (this.#unwritten.size > 0) {
        const batch = [...this.#unwritten.values()].slice(0, SESSIONS_PER_WRITE);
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

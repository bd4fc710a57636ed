import type { LimitFunction } from 'p-limit';
import type { BaseLogger } from 'pino';
import type { FinishedSession } from '../store/session-records.js';
import type { Store } from '../store/store.js';
import { restoreResult } from '../workers/label-journal.js';

const RETRY_MILLISECONDS = 5000;
export const SESSIONS_PER_WRITE = 100;

export interface ArchiveContext {
  log: Pick<BaseLogger, 'error'>;
  store: Store;
  /** While the store fails, this many results wait in memory. */
  maxSessions: number;
  /** Puts a stored session in the webhook queue. */
  deliver(id: string): Promise<void>;
}

/** Keeps the finished sessions: in memory until the store has taken them, and there afterwards. */
export class Archive {
  readonly #unwritten = new Map<string, FinishedSession>();
  /** Set while the store is failing. One try then serves all the sessions that end meanwhile. */
  #retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ArchiveContext,
    private readonly inOrder: LimitFunction,
  ) {}

  get unwritten(): FinishedSession[] {
    return [...this.#unwritten.values()];
  }

  add(finished: FinishedSession): void {
    this.#unwritten.set(finished.info.id, finished);
    this.#write();
  }

  async find(id: string): Promise<FinishedSession | undefined> {
    return this.#unwritten.get(id) ?? this.context.store.sessions.find(id);
  }

  /** Waits for the writes under way, and says whether they have left a session unwritten. */
  async isUnwritten(id: string): Promise<boolean> {
    return this.#unwritten.has(id) && this.inOrder(() => this.#unwritten.has(id));
  }

  erase(id: string): Promise<void> {
    this.#unwritten.delete(id);
    // A write that is under way would bring it back.
    return this.inOrder(() => this.context.store.sessions.erase(id));
  }

  async close(): Promise<void> {
    await this.inOrder(() => this.#writeAll());
    clearTimeout(this.#retry);
  }

  #write(): void {
    void this.inOrder(() => (this.#retry ? undefined : this.#writeAll()));
  }

  async #writeAll(): Promise<void> {
    const { store, log, maxSessions, deliver } = this.context;
    try {
      while (this.#unwritten.size > 0) {
        const batch = this.unwritten.slice(0, SESSIONS_PER_WRITE);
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

import { EventEmitter, once } from 'node:events';
import type { Store } from '../store/store.js';

const POLL_MILLISECONDS = 200;

/**
 * Tells of jobs that are finished or erased. What other nodes do is found by one query for all the jobs that are
 * watched, which unlike a notification cannot be missed while the database is away.
 */
export class JobWatch {
  readonly #settled = new EventEmitter().setMaxListeners(0);
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  /** Whether the job settled before the signal came. */
  until(id: string, signal: AbortSignal): Promise<boolean> {
    if (this.store.isShared) this.#timer ??= setTimeout(() => this.#poll(), POLL_MILLISECONDS);
    return once(this.#settled, eventOf(id), { signal }).then(
      () => true,
      () => false,
    );
  }

  tell(id: string): void {
    this.#settled.emit(eventOf(id));
  }

  get #watched(): string[] {
    return this.#settled.eventNames().flatMap((event) => (event === 'error' ? [] : String(event).slice(1)));
  }

  async #poll(): Promise<void> {
    const ids = this.#watched;
    const statuses = await this.store.jobs.areUnfinished(ids).catch(() => undefined);
    for (const id of ids) if (statuses && !statuses.get(id)) this.tell(id);
    this.#timer = this.#watched.length > 0 ? setTimeout(() => this.#poll(), POLL_MILLISECONDS) : undefined;
  }
}

/** An id comes from a URL, and could be one of the emitter's own events. */
function eventOf(id: string): string {
  return `#${id}`;
}

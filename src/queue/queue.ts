import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { BaseLogger } from 'pino';

/**
 * Hands out the ids of work that the store holds. The store is the record: ids whose work is not done are added again
 * from time to time, so a queue may miss or forget one, and a handler may get one twice.
 */
export interface Queue {
  /** Comes before the first `add`. */
  start(): Promise<void>;
  /** Skips an id that is already waiting or being handled. `dueAt` is in milliseconds since 1970. */
  add(entries: { id: string; dueAt?: number }[]): Promise<void>;
  /** Aborts the handlers that are running, and waits for them. */
  close(): Promise<void>;
}

/** Returns when to be given the id again, if ever. One that throws gets it again after a pause. */
export type Handler = (id: string, closing: AbortSignal) => Promise<number | undefined>;

/** With a `concurrency` of 0 this node only adds, and others handle. */
export type OpenQueue = (name: string, concurrency: number, handler: Handler) => Queue;

export const PAUSE_MILLISECONDS = 5000;

/** Queues within this process, first come first served. */
export function embeddedQueues(log: Pick<BaseLogger, 'error'>): OpenQueue {
  return (name, concurrency, handler) => {
    const limit = pLimit(concurrency);
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    const timers = new Map<string, NodeJS.Timeout>();
    const handling = new Set<Promise<void>>();

    function schedule(id: string, dueAt: number): void {
      const enter = () => {
        const turn = limit(handle, id).finally(() => handling.delete(turn));
        handling.add(turn);
      };
      if (!closing.signal.aborted) timers.set(id, setTimeout(enter, Math.max(0, dueAt - Date.now())));
    }

    async function handle(id: string): Promise<void> {
      if (closing.signal.aborted) return;
      const againAt = await handler(id, closing.signal).catch((error: unknown) => {
        if (!closing.signal.aborted) log.error({ err: error, queue: name, id }, 'work will be tried again');
        return Date.now() + PAUSE_MILLISECONDS;
      });
      if (againAt === undefined) timers.delete(id);
      else schedule(id, againAt);
    }

    return {
      async start() {},
      async add(entries) {
        for (const { id, dueAt = 0 } of entries) if (!timers.has(id)) schedule(id, dueAt);
      },
      async close() {
        closing.abort();
        for (const timer of timers.values()) clearTimeout(timer);
        await Promise.all(handling);
      },
    };
  };
}

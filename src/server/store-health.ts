import type { BaseLogger } from 'pino';
import type { Store } from '../store/store.js';

/** Shorter than a probe or a scrape waits. */
const ANSWER_MILLISECONDS = 2000;

/** Whether the database answers now. */
export class StoreHealth {
  /** Anyone may ask /readyz, so those who ask together share one query. */
  #asking: Promise<boolean> | undefined;
  #wasUp = true;

  constructor(
    private readonly store: Store,
    private readonly log: Pick<BaseLogger, 'info' | 'error'>,
  ) {}

  async isUp(): Promise<boolean> {
    // The embedded store is a part of this process.
    if (!this.store.isShared) return true;
    this.#asking ??= this.#ask().finally(() => (this.#asking = undefined));
    return this.#asking;
  }

  async #ask(): Promise<boolean> {
    const fault = await new Promise<string | undefined>((resolve) => {
      const timer = setTimeout(resolve, ANSWER_MILLISECONDS, `No answer came in ${ANSWER_MILLISECONDS} ms.`);
      void this.store
        .ping()
        .then(
          () => resolve(undefined),
          ({ message }: Error) => resolve(message),
        )
        .finally(() => clearTimeout(timer));
    });
    if (fault && this.#wasUp) this.log.error({ reason: fault }, 'database lost');
    if (!fault && !this.#wasUp) this.log.info('database is back');
    this.#wasUp = !fault;
    return this.#wasUp;
  }
}

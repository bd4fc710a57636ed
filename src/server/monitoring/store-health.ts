import type { BaseLogger } from 'pino';
import { WhospokeError } from '../../errors.js';
import { isDiskFull, storeUnavailable } from '../../store/faults.js';
import type { Store } from '../../store/store.js';

/** Shorter than a probe or a scrape waits. */
const ANSWER_MILLISECONDS = 2000;

const diskFull = new WhospokeError('disk_full', "The server's disk is full. Erasing still works.", 5);

/** Whether the store takes writes now. */
export class StoreHealth {
  /** Anyone may ask /readyz, so those who ask together share one check, and one that hangs gets no company. */
  #checking: Promise<Error | undefined> | undefined;
  #wasUp = true;

  constructor(
    private readonly store: Store,
    private readonly log: Pick<BaseLogger, 'info' | 'error'>,
  ) {}

  async isUp(): Promise<boolean> {
    return !(await this.refusal());
  }

  /** What a client is told, if it does not. */
  async refusal(): Promise<WhospokeError | undefined> {
    const fault = await this.#fault();
    if (fault && this.#wasUp) this.log.error({ reason: fault.message }, 'store takes no writes');
    if (!fault && !this.#wasUp) this.log.info('store is back');
    this.#wasUp = !fault;
    return fault && (isDiskFull(fault) ? diskFull : storeUnavailable);
  }

  #fault(): Promise<Error | undefined> {
    this.#checking ??= this.store
      .check()
      .then(
        () => undefined,
        (error: Error) => error,
      )
      .finally(() => (this.#checking = undefined));
    const checking = this.#checking;
    // The embedded store is a part of this process, and when it is slow it is only busy.
    if (!this.store.isShared) return checking;
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => resolve(new Error(`No answer came in ${ANSWER_MILLISECONDS} ms.`)),
        ANSWER_MILLISECONDS,
      );
      void checking.then(resolve).finally(() => clearTimeout(timer));
    });
  }
}

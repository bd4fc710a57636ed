import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseLogger } from 'pino';
import type { Fault } from '../errors.js';
import type { SessionRecord } from '../store/session-records.js';
import { restoreResult } from '../workers/label-journal.js';
import type { ArchiveContext } from './archive.js';

const LOOKS_PER_SILENCE = 10;
/** A start waits this long for its sessions to be back. Very many long ones go on coming back while it serves. */
const START_MILLISECONDS = 5000;

const error: Fault = {
  code: 'interrupted',
  message: 'The server died during the session. The labels up to then are kept.',
};

interface RecoveryContext extends Pick<ArchiveContext, 'store' | 'deliver'> {
  log: Pick<BaseLogger, 'warn' | 'error'>;
  /** In a cluster, how long a live session's row may go unwritten before its node is taken for dead. */
  silenceSeconds: number;
}

/** Closes the sessions that a dead server left live, each with the labels that it had stored. */
export class Recovery {
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<void> | undefined;
  #answeredAt = 0;
  #answeringSince = 0;
  #closed = false;

  constructor(private readonly context: RecoveryContext) {}

  /** Call it before any session opens. */
  async start(): Promise<void> {
    const { store, log, silenceSeconds } = this.context;
    const startedAt = Date.now();
    // A lone server holds its folder, so whatever was live before it started is dead. It tries until that is stored.
    const look = store.isShared
      ? () => this.#lookForDeadNodes()
      : () => this.#interrupt(startedAt).then(() => clearInterval(this.#timer));
    const tryLook = () =>
      (this.#looking ??= look()
        .catch((err: unknown) => log.error({ err }, 'interrupted sessions will be looked for later'))
        .finally(() => (this.#looking = undefined)));
    this.#timer = setInterval(tryLook, (1000 * silenceSeconds) / LOOKS_PER_SILENCE);
    await Promise.race([tryLook(), sleep(START_MILLISECONDS, undefined, { ref: false })]);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await this.#looking;
  }

  /** No node can write while the database is away, so only silence during which it has kept answering counts. */
  async #lookForDeadNodes(): Promise<void> {
    const silence = 1000 * this.context.silenceSeconds;
    await this.context.store.ping();
    const now = Date.now();
    if (now - this.#answeredAt > silence / 3) this.#answeringSince = now;
    this.#answeredAt = now;
    if (now - this.#answeringSince >= silence) await this.#interrupt(now - silence);
  }

  async #interrupt(notedBefore: number): Promise<void> {
    const { store, log, deliver } = this.context;
    for (const { opener, info, notedAt } of await store.sessions.abandoned(notedBefore)) {
      if (this.#closed) return;
      const retention = Date.parse(info.expires_at) - notedAt;
      const record: SessionRecord = {
        opener,
        info: {
          ...info,
          status: 'failed',
          outcome: error.code,
          error,
          finished_at: new Date(notedAt).toISOString(),
          expires_at: new Date(Date.now() + retention).toISOString(),
        },
        notedAt,
        resultJson: restoreResult(await store.sessions.checkpoints(info.id)),
      };
      if (!(await store.sessions.interrupt(record))) continue;
      log.warn({ session: info.id, owner: opener.owner }, 'session interrupted');
      if (info.webhook) await deliver(info.id);
    }
  }
}

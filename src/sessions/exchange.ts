import type { BaseLogger } from 'pino';
import type { KnownSpeaker } from '../diarizers/diarizer.js';
import { WhospokeError } from '../errors.js';
import { errorMessage } from '../protocol/messages.js';
import { isDiskFull, StoreUnavailable, storeUnavailable } from '../store/faults.js';
import { costOf, type Order, type Question, type Reply, WINDOW_COST } from '../workers/commands.js';
import type { WorkerPool } from '../workers/pool.js';

export interface ExchangeContext {
  log: Pick<BaseLogger, 'info' | 'error'>;
  pool: WorkerPool;
  /** Stores a voiceprint in the session's group, if it has one. */
  enrol: ((speaker: KnownSpeaker) => Promise<unknown>) | undefined;
}

/** The replies that the session itself acts on. */
export type News = Exclude<Reply, { type: 'answer' | 'enrolled' }>;

/** A session's traffic with its worker thread: how much is outstanding, and who waits for which reply. */
export class Exchange {
  readonly #post: (order: Order) => void;
  /** Oldest first, which is the order of the answers. */
  readonly #askers: ((answer: string[] | undefined) => void)[] = [];
  /** Set while a voiceprint is being stored, so that the client hears of nothing after it until then. */
  #heldReplies: Reply[] | undefined;
  #outstandingCost = 0;
  #closed = false;

  constructor(
    private readonly context: ExchangeContext,
    private readonly onNews: (news: News) => void,
  ) {
    this.#post = context.pool.addStream((reply) => this.#onReply(reply));
  }

  get isFull(): boolean {
    return this.#outstandingCost >= WINDOW_COST;
  }

  send(order: Order): void {
    this.#outstandingCost += costOf(order);
    this.#post(order);
  }

  /** The answer comes in its place among the messages, or as undefined if the stream is closed first. */
  ask(about: Question['about'], onAnswer: (answer: string[] | undefined) => void): void {
    this.#askers.push(onAnswer);
    this.send({ type: 'question', about });
  }

  close(): void {
    this.#closed = true;
    this.#post({ type: 'close' });
    for (const onAnswer of this.#askers.splice(0)) onAnswer(undefined);
  }

  #onReply(reply: Reply): void {
    if (this.#closed) return;
    if (this.#heldReplies) {
      this.#heldReplies.push(reply);
    } else if (reply.type === 'answer') {
      this.#askers.shift()?.(reply.jsons);
    } else if (reply.type === 'enrolled') {
      void this.#store(reply.speaker, reply.confirmations);
    } else {
      if (reply.type === 'done') this.#outstandingCost -= reply.cost;
      this.onNews(reply);
    }
  }

  async #store(speaker: KnownSpeaker, confirmations: string[]): Promise<void> {
    const held: Reply[] = [];
    this.#heldReplies = held;
    let answers = confirmations;
    try {
      await this.context.enrol?.(speaker);
    } catch (cause) {
      if (!(cause instanceof WhospokeError)) this.context.log.error({ err: cause }, 'enrolment failed');
      const fault = cause instanceof StoreUnavailable ? storeUnavailable.code : 'internal_error';
      const code = isDiskFull(cause) ? 'disk_full' : fault;
      const error =
        cause instanceof WhospokeError
          ? cause
          : new WhospokeError(code, "The voiceprint could not be stored. The server's log gives the cause.");
      answers = [JSON.stringify(errorMessage(error, false))];
    }
    this.#heldReplies = undefined;
    for (const json of answers) this.#onReply({ type: 'message', json });
    for (const reply of held) this.#onReply(reply);
  }
}

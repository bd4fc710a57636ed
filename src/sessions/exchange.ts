import type { BaseLogger } from 'pino';
import type { KnownSpeaker } from '../diarizers/diarizer.js';
import { WhospokeError } from '../errors.js';
import { errorMessage } from '../protocol/messages.js';
import { isDiskFull, StoreUnavailable, storeUnavailable } from '../store/faults.js';
import {
  type Command,
  costOf,
  type Enrolment,
  type Outcome,
  type Question,
  type Reply,
  type StreamPlan,
  WINDOW_COST,
} from '../workers/commands.js';
import type { WorkerPool } from '../workers/pool.js';
import type { RemoteStream } from '../workers/worker-link.js';

export interface ExchangeContext {
  log: Pick<BaseLogger, 'info' | 'error'>;
  pool: WorkerPool;
  /** Stores a voiceprint in the session's group, if it has one. */
  enrol: ((speaker: KnownSpeaker) => Promise<unknown>) | undefined;
}

interface ExchangeListener {
  onMessage(text: string): void;
  /** Some of the outstanding work is done. */
  onRoom(): void;
  onOutcome(outcome: Outcome): void;
}

/** A session's traffic with its worker thread: how much is outstanding, and who waits for which reply. */
export class Exchange {
  readonly #stream: RemoteStream;
  /** Oldest first, which is the order of the answers. */
  readonly #askers: ((answer: string[] | undefined) => void)[] = [];
  /** Set while a voiceprint is being stored, so that the client hears of nothing after it until then. */
  #heldReplies: Reply[] | undefined;
  #outstandingCost = 0;
  #closed = false;

  constructor(
    plan: StreamPlan,
    private readonly context: ExchangeContext,
    private readonly listener: ExchangeListener,
  ) {
    this.#stream = context.pool.open(plan, (reply) => this.#onReply(reply));
  }

  get isFull(): boolean {
    return this.#outstandingCost >= WINDOW_COST;
  }

  send(command: Command): void {
    this.#outstandingCost += costOf(command);
    this.#stream.send(command);
  }

  /** The answer comes in its place among the messages, or as undefined if the stream is closed first. */
  ask(about: Question['about'], onAnswer: (answer: string[] | undefined) => void): void {
    this.#askers.push(onAnswer);
    this.send({ type: 'question', about });
  }

  close(): void {
    this.#closed = true;
    this.#stream.close();
    for (const onAnswer of this.#askers.splice(0)) onAnswer(undefined);
  }

  #onReply(reply: Reply): void {
    if (this.#closed) return;
    if (this.#heldReplies) {
      this.#heldReplies.push(reply);
    } else if (typeof reply === 'string') {
      this.listener.onMessage(reply);
    } else if (typeof reply === 'number') {
      this.#outstandingCost -= reply;
      this.listener.onRoom();
    } else if (Array.isArray(reply)) {
      this.#askers.shift()?.(reply);
    } else if ('speaker' in reply) {
      void this.#store(reply);
    } else {
      this.listener.onOutcome(reply);
    }
  }

  async #store({ speaker, confirmations }: Enrolment): Promise<void> {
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
    for (const reply of [...answers, ...held]) this.#onReply(reply);
  }
}

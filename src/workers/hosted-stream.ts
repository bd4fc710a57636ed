import { type Command, costOf, type Reply, type StreamPlan, WINDOW_COST } from './commands.js';
import { Responder } from './responder.js';
import { TURN_BYTES } from './stream-input.js';

/** Reporting less often than this would stall a fast sender; more often, cost a real-time one a reply per message. */
const REPORTED_COST = WINDOW_COST / 4;

/**
 * The work that waits for one stream on a worker thread, cut into short turns. While its diarizer waits for a stage
 * that runs elsewhere, the stream is parked: it answers questions from the labels so far, and all else stays queued.
 */
export class HostedStream {
  /** When the last command to be obeyed in its order was read from its socket. */
  readAt = 0;
  readonly responder: Responder;
  readonly #queue: { command: Command; readAt: number }[] = [];
  #unreportedCost = 0;
  #isParked = false;
  #isClosed = false;

  /** `onWake` is called when the stream is no longer parked. */
  constructor(
    plan: StreamPlan,
    private readonly reply: (reply: Reply) => void,
    private readonly onWake: () => void,
  ) {
    this.responder = new Responder(plan, (given) => this.#send(given));
  }

  get hasWork(): boolean {
    if (this.#isClosed) return false;
    if (this.#isParked) return this.#firstQuestion >= 0;
    return this.#queue.length > 0 || this.responder.input.busy;
  }

  enqueue(command: Command, readAt: number): void {
    if (this.#isClosed) return;
    if (command.type === 'audio') {
      // Audio that has to wait must not hold on to the whole batch that it came in.
      const bytes = this.hasWork || this.#isParked ? new Uint8Array(command.bytes) : command.bytes;
      for (let at = 0; at < bytes.length; at += TURN_BYTES) {
        this.#queue.push({ command: { type: 'audio', bytes: bytes.subarray(at, at + TURN_BYTES) }, readAt });
      }
    } else {
      this.#queue.push({ command, readAt });
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#queue.length = 0;
    this.responder.input.close();
  }

  /** Does a small, bounded piece of the waiting work. */
  advance(): void {
    const { responder } = this;
    try {
      if (this.#isParked) this.#obey(this.#firstQuestion);
      else if (responder.input.busy) responder.input.step();
      else this.#obey(0);
    } catch (error) {
      responder.fail(error);
    }
    if (!this.#isParked && responder.input.waiting) void this.#park();
  }

  get #firstQuestion(): number {
    return this.#queue.findIndex(({ command }) => command.type === 'question');
  }

  #obey(index: number): void {
    const { command, readAt } = this.#queue[index];
    if (!this.#isParked) this.readAt = readAt;
    if (!this.responder.obey(command, readAt)) return;
    this.#queue.splice(index, 1);
    this.#unreportedCost += costOf(command);
    if (this.#unreportedCost < REPORTED_COST) return;
    this.#send({ type: 'done', cost: this.#unreportedCost });
    this.#unreportedCost = 0;
  }

  async #park(): Promise<void> {
    const { input } = this.responder;
    this.#isParked = true;
    try {
      while (input.waiting) await input.waiting;
    } catch (error) {
      this.responder.fail(error);
    }
    this.#isParked = false;
    this.onWake();
  }

  #send(reply: Reply): void {
    if (this.#isClosed) return;
    if (reply.type === 'ended' || reply.type === 'fault') this.close();
    this.reply(reply);
  }
}

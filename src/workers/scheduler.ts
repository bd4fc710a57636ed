import type { CommandBatch, ReplyBatch, StreamPlan } from './commands.js';
import { HostedStream } from './hosted-stream.js';

/** How long a thread works before it sends its replies and looks for new commands. */
const ROUND_MILLISECONDS = 5;
// A stream earns a second of credit each second, and pays for the turns in which it goes first.
/** Enough for a live sender's hiccup. */
const MAX_CREDIT_SECONDS = 2;
const FIRST_CREDIT_SECONDS = 0.25;
/** For a second of audio. Under 1, so that a live sender's credit grows back. */
const AUDIO_PRICE = 0.8;
/** For a second of other work, such as training or snapshots, which may so take a twentieth of the thread first. */
const WORK_PRICE = 20;

interface Seat {
  stream: HostedStream;
  /** In milliseconds, the time up to which its turns have been paid for. It has credit once that has passed. */
  paidTo: number;
}

/**
 * Shares one thread among its streams, a turn at a time. Each may go first for as much audio as real time has brought,
 * and beyond that gets what time is left. So a live call waits for one round however many files are pushed beside it.
 */
export class Scheduler {
  /** Whether the present turn is that of a sender who is ahead of real time. */
  isServingAhead = false;
  readonly #seats = new Map<number, Seat>();
  // Sets keep their order of insertion, so these are queues in which no stream stands twice.
  readonly #due = new Set<Seat>();
  readonly #ahead = new Set<Seat>();
  #outgoing = emptyBatch();

  /** `onWake` asks for a round, when a stream that was parked can go on. */
  constructor(private readonly onWake: () => void) {}

  get hasWork(): boolean {
    return this.#due.size + this.#ahead.size > 0;
  }

  get streamCount(): number {
    return this.#seats.size;
  }

  accept(batch: CommandBatch): void {
    const now = performance.now();
    for (const [id, order, readAt] of batch) {
      const seat = this.#seats.get(id);
      if (order.type === 'open') {
        this.#open(id, order, now);
      } else if (order.type === 'close') {
        seat?.stream.close();
        this.#seats.delete(id);
      } else if (seat) {
        seat.stream.enqueue(order, readAt);
        this.#queue(seat, now);
      }
    }
  }

  /** Works for one round. Returns what there is to send, if anything. */
  runRound(): ReplyBatch | undefined {
    let now = performance.now();
    const deadline = now + ROUND_MILLISECONDS;
    // Those ahead come due in their turn, even if no time is ever left.
    const [longestAhead] = this.#ahead;
    if (longestAhead && this.#ahead.delete(longestAhead)) this.#queue(longestAhead, now);
    for (const queue of [this.#due, this.#ahead]) {
      for (const seat of queue) {
        if (now >= deadline) break;
        queue.delete(seat);
        now = this.#serve(seat, now);
      }
    }
    const batch = this.#outgoing;
    if (batch.replies.length === 0) return undefined;
    this.#outgoing = emptyBatch();
    return batch;
  }

  #open(id: number, plan: StreamPlan, now: number): void {
    const wake = () => {
      this.#queue(seat, performance.now());
      this.onWake();
    };
    const stream = new HostedStream(plan, (reply) => this.#outgoing.replies.push([id, reply]), wake);
    const seat = { stream, paidTo: now - 1000 * FIRST_CREDIT_SECONDS };
    this.#seats.set(id, seat);
  }

  /** Returns the time after the turn. */
  #serve(seat: Seat, start: number): number {
    const { stream } = seat;
    const { input, replay } = stream.responder;
    const [before, labelledTo] = [input.duration, replay.labelledTo];
    this.isServingAhead = seat.paidTo > start;
    if (stream.hasWork) stream.advance();
    const seconds = input.duration - before;
    const end = performance.now();
    this.#outgoing.audioSeconds += seconds;
    if (!this.isServingAhead) {
      const charge = Math.min(AUDIO_PRICE * seconds || (WORK_PRICE * (end - start)) / 1000, MAX_CREDIT_SECONDS);
      seat.paidTo = Math.max(seat.paidTo, start - 1000 * MAX_CREDIT_SECONDS) + 1000 * charge;
      this.#outgoing.dueMilliseconds += end - start;
      if (replay.labelledTo > labelledTo) {
        const wait = Math.max(0, Date.now() - stream.readAt) / 1000;
        this.#outgoing.lags.push([input.duration - replay.labelledTo + wait, wait]);
      }
    } else {
      this.#outgoing.aheadMilliseconds += end - start;
    }
    this.#queue(seat, end);
    return end;
  }

  #queue(seat: Seat, now: number): void {
    if (!seat.stream.hasWork) return;
    const isDue = seat.paidTo <= now;
    if (isDue) this.#ahead.delete(seat);
    (isDue ? this.#due : this.#ahead).add(seat);
  }
}

export function emptyBatch(): ReplyBatch {
  return { replies: [], audioSeconds: 0, dueMilliseconds: 0, aheadMilliseconds: 0, lags: [] };
}

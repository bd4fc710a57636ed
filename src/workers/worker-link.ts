import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { NetworksHandle } from '../pretrained/sharing.js';
import { costOf, type Order, type Reply, type ReplyBatch, WINDOW_COST } from './commands.js';
import { packCommands, type ReplyParcel, type StreamOrders, unpackReplies } from './parcels.js';

/** The built file, by a path that is the same from src/ and from dist/. */
const THREAD_ENTRY = new URL('../../dist/workers/thread.js', import.meta.url);
/**
 * How long commands are gathered, which adds to every label's lag. With many streams a longer wait pays: the thread
 * wakes less often, a stream's short messages become one, and the networks' weights stay in the cache between turns.
 */
const BATCH_MILLISECONDS = { least: 4, perStream: 0.2, most: 20 };
/** A batch leaves at once when one stream has this much in it, before that sender's window fills. */
const BATCH_COST = WINDOW_COST / 2;

export interface LinkListener {
  onAudio(seconds: number, lags: ReplyBatch['lags']): void;
  onDeath(cause: unknown): void;
  /** Is called once for a thread, before its first stream under `preset=accurate`. */
  shareNetworks?(): NetworksHandle | undefined;
}

/** The main thread's end of one worker thread: batches commands on the way out, and deals out the replies. */
export class WorkerLink {
  /** Rejects if the thread cannot load. */
  readonly started: Promise<void>;
  state: 'starting' | 'running' | 'stopped' = 'starting';
  // The parent's flags, such as a TypeScript loader, are of no use to a built file.
  readonly #worker = new Worker(THREAD_ENTRY, { execArgv: [] });
  readonly #streams = new Map<number, (reply: Reply) => void>();
  #nextId = 0;
  /** Each stream's part of the next batch. */
  readonly #pending = new Map<number, StreamOrders & { cost: number }>();
  #audioBytes = 0;
  #sampled = { active: 0, at: performance.now() };
  #dueMilliseconds = 0;
  #aheadMilliseconds = 0;
  #timer: NodeJS.Timeout | undefined;
  #hasNetworks = false;

  constructor(private readonly listener: LinkListener) {
    let cause: unknown;
    this.#worker.on('error', (error) => (cause = error));
    this.#worker.on('message', (parcel: ReplyParcel) => {
      this.#dueMilliseconds += parcel.dueMilliseconds;
      this.#aheadMilliseconds += parcel.aheadMilliseconds;
      listener.onAudio(parcel.audioSeconds, parcel.lags);
      unpackReplies(parcel, (id, reply) => this.#streams.get(id)?.(reply));
    });
    this.#worker.on('exit', (exitCode) => {
      if (this.state === 'stopped') return;
      const fault = cause ?? new Error(`The worker thread exited with code ${exitCode}.`);
      listener.onDeath(fault);
      this.state = 'stopped';
      for (const onReply of this.#streams.values()) onReply({ type: 'fault', cause: fault });
    });
    this.started = once(this.#worker, 'message').then(() => {
      if (this.state === 'starting') this.state = 'running';
    });
  }

  get streamCount(): number {
    return this.#streams.size;
  }

  /** Seconds that the thread has spent working rather than waiting. */
  get busySeconds(): number {
    return this.#worker.performance.eventLoopUtilization().active / 1000;
  }

  /** The share of the time since the last call that went on what real time needed. */
  sampleLoad(): number {
    const before = this.#sampled;
    this.#sampled = { active: 1000 * this.busySeconds, at: performance.now() };
    const worked = this.#dueMilliseconds + this.#aheadMilliseconds;
    const dueShare = worked && this.#dueMilliseconds / worked;
    this.#dueMilliseconds = 0;
    this.#aheadMilliseconds = 0;
    return (dueShare * (this.#sampled.active - before.active)) / (this.#sampled.at - before.at);
  }

  /** Returns a function that sends a new stream its orders. No reply comes after the order to close. */
  addStream(onReply: (reply: Reply) => void): (order: Order) => void {
    const id = this.#nextId++;
    this.#streams.set(id, onReply);
    return (order) => this.#add(id, order);
  }

  async stop(): Promise<void> {
    this.state = 'stopped';
    await this.#worker.terminate();
  }

  #add(id: number, order: Order): void {
    if (order.type === 'close') this.#streams.delete(id);
    if (order.type === 'open' && order.options.preset === 'accurate') this.#connectNetworks();
    let pending = this.#pending.get(id);
    if (pending) {
      pending.orders.push(order);
    } else {
      pending = { orders: [order], cost: 0, readAt: Date.now() };
      this.#pending.set(id, pending);
    }
    pending.cost += costOf(order);
    if (order.type === 'audio') this.#audioBytes += order.bytes.length;
    const { least, perStream, most } = BATCH_MILLISECONDS;
    this.#timer ??= setTimeout(() => this.#flush(), Math.min(least + perStream * this.#streams.size, most));
    if (pending.cost >= BATCH_COST) this.#flush();
  }

  #connectNetworks(): void {
    const handle = !this.#hasNetworks && this.listener.shareNetworks?.();
    if (!handle) return;
    this.#worker.postMessage(handle, [handle.port]);
    this.#hasNetworks = true;
  }

  #flush(): void {
    clearTimeout(this.#timer);
    const parcel = packCommands(this.#pending, this.#audioBytes);
    this.#worker.postMessage(parcel, [parcel.audio.buffer]);
    this.#pending.clear();
    this.#audioBytes = 0;
    this.#timer = undefined;
  }
}

import type { NetworkFiles } from '../models/resources.js';
import { InferenceLink } from './inference-link.js';
import { closedError, type NetworkRequest, openReply, type Reply, type TimedReply } from './requests.js';

interface Waiting {
  request: NetworkRequest;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/**
 * Inference processes, started as they are needed. Callers take turns, and each one's requests start in order, but
 * those that can wait start only when no other does.
 */
export class InferencePool {
  /** The processor time that its processes have used. */
  cpuMilliseconds = 0;
  readonly #links = new Set<InferenceLink>();
  readonly #idle: InferenceLink[] = [];
  /** The caller who was served last comes last. */
  readonly #queues = new Map<object, Waiting[]>();
  #unhurried: (Waiting & { caller: object })[] = [];
  /** When each running request that could not wait was started, or was last counted. */
  readonly #countedTo = new Map<InferenceLink, number>();
  #busyMilliseconds = 0;
  #sampledAt = performance.now();
  #isClosed = false;

  constructor(
    private readonly files: NetworkFiles,
    /** How many requests run at once. */
    public size: number,
    private readonly lowPriority: boolean,
  ) {
    if (!Number.isInteger(size) || size < 1) throw new RangeError('threads must be a whole number, and at least 1.');
  }

  async run(caller: object, request: NetworkRequest): Promise<Float32Array> {
    if (this.#isClosed) throw closedError();
    const reply = await new Promise<Reply>((resolve, reject) => {
      if (request.canWait) this.#unhurried.push({ caller, request, resolve, reject });
      else this.#queues.set(caller, [...(this.#queues.get(caller) ?? []), { request, resolve, reject }]);
      this.#dispatch();
    });
    return openReply(reply);
  }

  /** Rejects the caller's requests that have not started. */
  dismiss(caller: object): void {
    const unhurried = this.#unhurried.filter((waiting) => waiting.caller === caller);
    for (const { reject } of [...(this.#queues.get(caller) ?? []), ...unhurried]) reject(closedError());
    this.#queues.delete(caller);
    this.#unhurried = this.#unhurried.filter((waiting) => waiting.caller !== caller);
  }

  /**
   * The share of the pool's time since the last call that went on requests that could not wait. It goes by the clock, so
   * that it also rises when others leave the processes less of the machine.
   */
  sampleLoad(): number {
    for (const link of this.#countedTo.keys()) this.#count(link);
    const now = performance.now();
    const load = this.#busyMilliseconds / (this.size * (now - this.#sampledAt));
    [this.#busyMilliseconds, this.#sampledAt] = [0, now];
    return load;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const caller of [...this.#queues.keys(), ...this.#unhurried.map(({ caller }) => caller)]) this.dismiss(caller);
    await Promise.all([...this.#links].map((link) => link.close()));
  }

  #dispatch(): void {
    const next = this.#links.size - this.#idle.length < this.size && this.#takeNext();
    if (!next) return;
    const { request, resolve, reject } = next;
    const link = this.#idle.pop() ?? new InferenceLink(this.files, this.lowPriority);
    this.#links.add(link);
    if (!request.canWait) this.#countedTo.set(link, performance.now());
    const release = () => {
      this.#count(link);
      this.#countedTo.delete(link);
      this.#idle.push(link);
      this.#dispatch();
    };
    const answer = (reply: TimedReply) => {
      this.cpuMilliseconds += reply.cpuMilliseconds;
      resolve(reply);
    };
    link.run(request).finally(release).then(answer, reject);
  }

  #takeNext(): Waiting | undefined {
    if (this.#queues.size === 0) return this.#unhurried.shift();
    const [[caller, queue]] = this.#queues;
    this.#queues.delete(caller);
    if (queue.length > 1) this.#queues.set(caller, queue);
    return queue.shift();
  }

  #count(link: InferenceLink): void {
    const from = this.#countedTo.get(link);
    if (from === undefined) return;
    const now = performance.now();
    this.#busyMilliseconds += now - from;
    this.#countedTo.set(link, now);
  }
}

import { InferenceLink } from './inference-link.js';
import type { ModelFiles } from './model-files.js';
import { closedError, type NetworkRequest, openReply, type Reply } from './requests.js';

interface Waiting {
  request: NetworkRequest;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** Inference processes, started as they are needed. Callers take turns, and each one's requests start in order. */
export class InferencePool {
  readonly #links = new Set<InferenceLink>();
  readonly #idle: InferenceLink[] = [];
  /** The caller who was served last comes last. */
  readonly #queues = new Map<object, Waiting[]>();
  #isClosed = false;

  constructor(
    private readonly files: ModelFiles,
    private readonly size: number,
    private readonly lowPriority: boolean,
  ) {
    if (!Number.isInteger(size) || size < 1) throw new RangeError('threads must be a whole number, and at least 1.');
  }

  async run(caller: object, request: NetworkRequest): Promise<Float32Array> {
    if (this.#isClosed) throw closedError();
    const reply = await new Promise<Reply>((resolve, reject) => {
      const queue = this.#queues.get(caller) ?? [];
      queue.push({ request, resolve, reject });
      this.#queues.set(caller, queue);
      this.#dispatch();
    });
    return openReply(reply);
  }

  /** Rejects the caller's requests that have not started. */
  dismiss(caller: object): void {
    for (const { reject } of this.#queues.get(caller) ?? []) reject(closedError());
    this.#queues.delete(caller);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const caller of this.#queues.keys()) this.dismiss(caller);
    await Promise.all([...this.#links].map((link) => link.close()));
  }

  #dispatch(): void {
    if (this.#queues.size === 0 || (this.#idle.length === 0 && this.#links.size === this.size)) return;
    const [[caller, queue]] = this.#queues;
    const [{ request, resolve, reject }] = queue.splice(0, 1);
    this.#queues.delete(caller);
    if (queue.length > 0) this.#queues.set(caller, queue);

    const link = this.#idle.pop() ?? new InferenceLink(this.files, this.lowPriority);
    this.#links.add(link);
    const release = () => {
      this.#idle.push(link);
      this.#dispatch();
    };
    link.run(request).finally(release).then(resolve, reject);
  }
}

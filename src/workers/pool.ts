import { WhospokeError } from '../errors.js';
import type { Order, Reply } from './commands.js';
import { type LinkListener, WorkerLink } from './worker-link.js';

/** Keeps a thread that cannot even load from being restarted in a tight loop. */
const RETRY_MILLISECONDS = 1000;

/** A fixed number of worker threads. One that dies fails its own streams and is replaced. */
export class WorkerPool {
  readonly #links = new Set<WorkerLink>();
  #stopped = false;

  constructor(private readonly listener: LinkListener) {}

  get running(): WorkerLink[] {
    return [...this.#links].filter((link) => link.state === 'running');
  }

  /** The threads' mean load since the last call. */
  sampleLoad(): number {
    const { running } = this;
    return running.reduce((sum, link) => sum + link.sampleLoad() / running.length, 0);
  }

  async start(size: number): Promise<void> {
    try {
      await Promise.all(Array.from({ length: size }, () => this.#spawn().started));
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Adds a stream to the thread that has fewest. A thread that is still loading keeps its commands for later. */
  addStream(onReply: (reply: Reply) => void): (order: Order) => void {
    const [link] = [...this.#links].sort((a, b) => a.streamCount - b.streamCount);
    if (!link) throw new WhospokeError('internal_error', 'The server has no worker thread. Its log gives the cause.');
    return link.addStream(onReply);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#links].map((link) => link.stop()));
  }

  #spawn(): WorkerLink {
    const link: WorkerLink = new WorkerLink({
      ...this.listener,
      onDeath: (cause) => {
        this.#links.delete(link);
        this.listener.onDeath(cause);
        if (link.state === 'running') this.#replace();
        else setTimeout(() => this.#replace(), RETRY_MILLISECONDS).unref();
      },
    });
    this.#links.add(link);
    return link;
  }

  #replace(): void {
    // A failure to load is also a death, and is reported as one.
    if (!this.#stopped) this.#spawn().started.catch(() => {});
  }
}

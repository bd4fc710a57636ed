import { once } from 'node:events';
import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import type { NetworkFiles } from '../models/resources.js';
import { type ModelSettings, obtainModels } from './model-files.js';
import { type LoadedNetworks, openNetworks } from './networks.js';
import { requireRuntime } from './runtime.js';

/** How long someone who is on the line waits for a download. */
const PATIENCE_SECONDS = 5;
const LOGGED_STEPS = 4;

/** A server's pretrained networks. Nothing is read, downloaded or started until someone asks for it. */
export class NetworksOnDemand {
  /** The sessions' networks, once they run. */
  running: LoadedNetworks | undefined;
  readonly #closing = new AbortController();
  #download: { label: string; percent: number } | undefined;

  /** `threads` is the size of the pool that sessions share. */
  constructor(
    private readonly settings: ModelSettings & { threads: number },
    private readonly log: Pick<BaseLogger, 'info' | 'error'>,
  ) {}

  /** Waits for any download, which goes on for others if `signal` aborts. */
  async files(signal?: AbortSignal): Promise<NetworkFiles> {
    if (!signal) return this.#files();
    signal.throwIfAborted();
    const over = new AbortController();
    const aborted = once(signal, 'abort', { signal: over.signal }).then(() => Promise.reject(signal.reason));
    return Promise.race([this.#files(), aborted]).finally(() => over.abort());
  }

  /** As `files`, but a long download is an error that says when to come back. */
  async filesSoon(): Promise<NetworkFiles> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      // Checking the files that are already here may take as long as it needs.
      timer = setInterval(() => this.#download && reject(stillDownloading(this.#download)), 1000 * PATIENCE_SECONDS);
    });
    return Promise.race([this.#files(), late]).finally(() => clearInterval(timer));
  }

  /** The files, if they can be used without a download. */
  async filesAtHand(): Promise<NetworkFiles | undefined> {
    return this.#filesAtHand().catch(() => undefined);
  }

  /** Starts the sessions' networks, if they are not yet running. */
  readonly start = remembered(async () => {
    const networks = await openNetworks(await this.#files(), { threads: this.settings.threads, lowPriority: true });
    if (this.#closing.signal.aborted) await networks.close();
    this.running = networks;
    return networks;
  });

  async close(): Promise<void> {
    this.#closing.abort();
    await this.running?.close();
  }

  readonly #filesAtHand = remembered(() => this.#obtain({ ...process.env, HF_HUB_OFFLINE: '1' }));

  readonly #files = remembered(async () => {
    try {
      const files = await this.#obtain(process.env);
      this.log.info({ segmentation: files.segmentation.id, speaker: files.speaker?.id }, 'models ready');
      return files;
    } catch (error) {
      if (!this.#closing.signal.aborted) this.log.error({ reason: (error as Error).message }, 'models unavailable');
      throw error;
    } finally {
      this.#download = undefined;
    }
  });

  async #obtain(env: NodeJS.ProcessEnv): Promise<NetworkFiles> {
    requireRuntime();
    const onProgress = (share: number, label: string) => {
      const percent = (100 * Math.floor(LOGGED_STEPS * share)) / LOGGED_STEPS;
      if (label !== this.#download?.label || percent > this.#download.percent) this.log.info({ percent }, label);
      this.#download = { label, percent };
    };
    return obtainModels({ ...this.settings, env, onProgress, signal: this.#closing.signal });
  }
}

function stillDownloading({ label, percent }: { label: string; percent: number }): WhospokeError {
  const message =
    `The server is still fetching the models of preset=accurate (${label}, ${percent} % done). ` +
    `Try again in ${PATIENCE_SECONDS} seconds, or ask for preset=tuned.`;
  return new WhospokeError('model_unavailable', message, PATIENCE_SECONDS);
}

/** Callers share one attempt and keep its value. After a failure the next caller tries again. */
function remembered<Value>(attempt: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => {
    value ??= attempt().catch((error: unknown) => {
      value = undefined;
      throw error;
    });
    return value;
  };
}

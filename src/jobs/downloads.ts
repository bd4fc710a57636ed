import { randomUUID } from 'node:crypto';
import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import type { JobError } from '../protocol/jobs.js';
import type { OpenQueue, Queue } from '../queue/queue.js';
import { isDiskFull } from '../store/faults.js';
import type { PendingDownload } from '../store/job-audio.js';
import type { Store } from '../store/store.js';
import { type DownloadLimits, fetchRecording, PRIVATE_ADDRESS } from './fetch-recording.js';
import { following } from './following.js';
import type { JobWatch } from './job-watch.js';
import { pauseAfter } from './job-worker.js';
import { OwnerPlaces } from './owner-places.js';
import { isAllowedTarget } from './webhook-targets.js';

const CONCURRENCY = 32;
const CONCURRENCY_OF_OWNER = 8;

const diskFull = new WhospokeError('disk_full', "The server's disk has no room for the download.");

export interface DownloadsContext {
  log: Pick<BaseLogger, 'info' | 'error'>;
  store: Store;
  openQueue: OpenQueue;
  /** A node without them downloads nothing. */
  downloadLimits?: DownloadLimits;
}

/** What downloads need of the jobs that they are for. */
interface JobHooks {
  watch: JobWatch;
  /** The job has all its audio, and needs a turn. */
  onReady(id: string): Promise<void>;
  onFailed(id: string, error: JobError): Promise<void>;
}

/**
 * Brings the audio of jobs that name a `url` into the store. It has a queue of its own, so that an address does not
 * expire behind other jobs, and a slow server holds up no worker.
 */
export class Downloads {
  readonly queue: Queue;
  readonly #places = new OwnerPlaces(CONCURRENCY, CONCURRENCY_OF_OWNER);

  constructor(
    private readonly context: DownloadsContext,
    private readonly jobs: JobHooks,
  ) {
    const { store, openQueue, downloadLimits: limits } = context;
    this.queue = openQueue('downloads', limits ? CONCURRENCY : 0, async (id, closing) => {
      const owner = await store.jobs.ownerOf(id);
      if (owner === undefined || !limits) return undefined;
      return this.#places.take(owner, () => this.#download(id, limits, closing));
    });
  }

  /** Tells the user now of what the download would refuse. */
  async assertAllowed(urls: string[]): Promise<void> {
    for (const url of urls) {
      if (await isAllowedTarget(url, this.context.downloadLimits?.allowedAddresses ?? [])) continue;
      throw new WhospokeError('invalid_option', `Option url leads to ${PRIVATE_ADDRESS}.`);
    }
  }

  /** Fetches a job's next file. Returns when to come back, for another try or another file. */
  async #download(id: string, limits: DownloadLimits, closing: AbortSignal): Promise<number | undefined> {
    const { store, log } = this.context;
    const stop = following(closing);
    // Listening first, so that it cannot be canceled unseen while it is being read.
    void this.jobs.watch.until(id, stop.signal).then(() => stop.abort());
    let pending: PendingDownload | undefined;
    try {
      pending = await store.jobAudio.pendingDownload(id);
      if (!pending) {
        // An earlier try may have failed at this step.
        await this.jobs.onReady(id);
        return undefined;
      }
      // Each try has an id of its own, so a node that was taken for dead cannot spoil the next one's file.
      const audioId = randomUUID();
      const fetching = { ...limits, usedBytes: pending.bytes, signal: stop.signal };
      const bytes = await fetchRecording(pending.urls[0], fetching, (body) => store.audio.put(audioId, body));
      if (await store.jobAudio.recordDownload(id, pending, audioId, bytes))
        log.info({ job: id, bytes }, 'url downloaded');
      else await store.audio.remove(audioId);
      return Date.now();
    } catch (thrown) {
      if (stop.signal.aborted) return closing.aborted ? Date.now() : undefined;
      const fault = isDiskFull(thrown) ? diskFull : thrown;
      // The queue tries again for as long as the store is away.
      if (!pending || !(fault instanceof WhospokeError)) throw fault;
      return await this.#setBack(id, pending, fault);
    } finally {
      stop.abort();
    }
  }

  async #setBack(
    id: string,
    { urls, audio, setbacks }: PendingDownload,
    { code, message, retryAfter = 0 }: WhospokeError,
  ): Promise<number | undefined> {
    const { store, log } = this.context;
    const count = audio.length + urls.length;
    const error = { code, message: count > 1 ? `File ${audio.length + 1} of ${count}: ${message}` : message };
    log.info({ job: id, ...error }, 'a try at a download failed');
    const pause = pauseAfter(error, setbacks);
    if (pause === undefined) await this.jobs.onFailed(id, error);
    else if (await store.jobAudio.recordSetbacks(id, [...setbacks, error]))
      return Date.now() + 1000 * Math.max(pause, retryAfter);
    return undefined;
  }
}

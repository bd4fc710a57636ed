import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import { type Job, UNFINISHED } from '../protocol/jobs.js';
import type { Options } from '../protocol/options.js';
import { type Recogniser, required } from '../protocol/recogniser.js';
import type { Result } from '../protocol/result.js';
import type { Queue } from '../queue/queue.js';
import { LONGEST_UPLOAD_HOURS } from '../store/audio-store.js';
import { StoreUnavailable } from '../store/faults.js';
import type { JobOutcome, NewJob, StartedJob } from '../store/job-records.js';
import { SPARE_TURNS } from '../store/job-turns.js';
import type { Resolver } from '../store/resolver.js';
import { Pacer } from '../workers/pacer.js';
import { TaskRunner } from '../workers/task-runner.js';
import { Downloads, type DownloadsContext } from './downloads.js';
import { following } from './following.js';
import { JobWatch } from './job-watch.js';
import { tryJob } from './job-worker.js';
import { openUpkeep } from './upkeep.js';
import { removeAll } from './upload-file.js';
import { assertAllowedTarget } from './webhook-targets.js';
import { Webhooks, type WebhooksContext } from './webhooks.js';

const SPARE_POLL_MILLISECONDS = 1000;
const HOUR_SECONDS = 3600;
/** Any turn serves any job that waits, so this many keep the workers busy until more are added. */
const REQUEUE_LIMIT = 1000;
/** How long the result of a job stays if the request that would have erased it has died with its server. */
const UNCOLLECTED_SECONDS = 60;

export interface JobsContext extends WebhooksContext, DownloadsContext {
  log: Pick<BaseLogger, 'info' | 'error'>;
  /** 0 for a node that only accepts jobs. */
  concurrency: number;
  /** How often to look for work that a node recorded, and died before it could queue. */
  requeueSeconds: number;
  /** How often to erase the jobs and sessions whose time is up. */
  expirySeconds: number;
  resolver: Resolver;
  recogniser?: Recogniser;
  maxQueued: number;
  retentionSeconds: number;
  /** `work` is given for a job that succeeded. */
  onFinished(job: Job, work?: { audioSeconds: number; seconds: number }): void;
}

export interface Submission extends Omit<NewJob, 'model' | 'idempotency'> {
  idempotency?: { key: string; audioDigest: string };
}

export function noSuchJob(id: string): WhospokeError {
  return new WhospokeError('not_found', `There is no job ${JSON.stringify(id)}. It may have expired or been erased.`);
}

/** A job's life, from its stored audio to its expiry. */
export class Jobs {
  readonly #queue: Queue;
  readonly #spareQueue: Queue;
  readonly #downloads: Downloads;
  readonly webhooks: Webhooks;
  /** For all of this server's tasks, which share the same cores. */
  readonly pacer = new Pacer();
  readonly #runner: TaskRunner;
  readonly #upkeep: Pick<Queue, 'start' | 'close'>;
  readonly #watch: JobWatch;
  readonly #closing = new AbortController();
  readonly #running = new Set<{ id: string; stop: AbortController }>();

  constructor(private readonly context: JobsContext) {
    const { store, openQueue, concurrency, expirySeconds, requeueSeconds } = context;
    setMaxListeners(0, this.#closing.signal);
    const spares = concurrency > 0 ? SPARE_TURNS.length : 0;
    this.#runner = new TaskRunner(concurrency + spares, this.pacer);
    this.#watch = new JobWatch(store);
    this.webhooks = new Webhooks(context);
    this.#downloads = new Downloads(context, {
      watch: this.#watch,
      onReady: (id) => this.#queue.add([{ id }]),
      onFailed: (id, error) => this.#finish(id, { status: 'failed', error }),
    });
    this.#queue = openQueue('jobs', concurrency, (turn, closing) => this.#takeTurn(turn, closing));
    this.#spareQueue = openQueue('spare-jobs', spares, (turn, closing) => this.#takeSpareTurn(turn, closing));
    const abandonedAt = () => Date.now() - 1000 * HOUR_SECONDS * (LONGEST_UPLOAD_HOURS + 1);
    this.#upkeep = openUpkeep(openQueue, {
      expire: { everySeconds: expirySeconds, run: () => store.eraseExpired() },
      // A lone server loses work and leaves audio only by dying, and its next start sees to both.
      ...(store.isShared && {
        requeue: { everySeconds: requeueSeconds, run: () => this.#requeue(REQUEUE_LIMIT) },
        'sweep-audio': { everySeconds: HOUR_SECONDS, run: () => store.sweepAudio(abandonedAt()) },
      }),
    });
  }

  get runningCount(): number {
    return this.#running.size;
  }

  /** Takes up whatever was unfinished when the server last stopped. */
  async start(): Promise<void> {
    await this.webhooks.queue.start();
    await this.#queue.start();
    await this.#downloads.queue.start();
    if (!this.context.store.isShared) await this.#requeue(Number.MAX_SAFE_INTEGER);
    await this.#spareQueue.start();
    await this.#spareQueue.add(SPARE_TURNS.map((id) => ({ id })));
    await this.#upkeep.start();
  }

  /** Throws if the options need something that this server is not set up with. */
  assertCanRun({ transcribe }: Pick<Options, 'transcribe'>): void {
    if (transcribe) required(this.context.recogniser);
  }

  /** Makes a job of stored audio, or of addresses. If no new job comes of it, the audio is removed. */
  async submit({ idempotency, ...submission }: Submission): Promise<Job> {
    const { store, resolver, log, maxQueued, allowedAddresses } = this.context;
    const { id, owner, options, webhookUrl, urls, audio = urls ? [] : [id] } = submission;
    let job: Job;
    try {
      this.assertCanRun(options);
      if (webhookUrl) await assertAllowedTarget(webhookUrl, allowedAddresses);
      if (urls) await this.#downloads.assertAllowed(urls);
      const { model } = await resolver.resources(owner, options);
      const content = JSON.stringify([idempotency?.audioDigest, options, webhookUrl]);
      const fingerprint = createHash('sha256').update(content).digest('hex');
      job = await store.jobs.insert(
        {
          ...submission,
          model: 'model' in options && options.model ? model : undefined,
          idempotency: idempotency && { key: idempotency.key, fingerprint },
        },
        maxQueued,
      );
    } catch (error) {
      // The job may have been recorded all the same. If it was not, its audio is swept.
      if (!(error instanceof StoreUnavailable)) await removeAll(store.audio, audio);
      throw error;
    }
    if (job.id !== id) {
      await removeAll(store.audio, audio);
      return this.get(owner, job.id);
    }
    log.info({ job: id, owner, options }, 'job accepted');
    const queue = urls ? this.#downloads.queue : this.#queue;
    await queue.add([{ id }]).catch((err: unknown) => log.error({ err, job: id }, 'job will be queued later'));
    return job;
  }

  async get(owner: string, id: string): Promise<Job> {
    const found = await this.context.store.jobs.find(id);
    if (found?.owner === owner) return found.job;
    throw noSuchJob(id);
  }

  /** The job once it is finished, or as it stands when the time is up or the server stops. */
  async wait(owner: string, id: string, seconds: number): Promise<Job> {
    const over = following(this.#closing.signal);
    const timer = setTimeout(() => over.abort(), 1000 * seconds);
    // Listening first, so that it cannot finish unseen while it is being read.
    const settled = this.#watch.until(id, over.signal);
    try {
      const job = await this.get(owner, id);
      if (!UNFINISHED.includes(job.status)) return job;
      await settled;
      return await this.get(owner, id);
    } finally {
      clearTimeout(timer);
      over.abort();
    }
  }

  /** Waits for a job's result, and erases the job however that ends. `signal` says that nobody waits any more. */
  async collect(owner: string, id: string, signal: AbortSignal): Promise<Result> {
    const erase = () => this.erase(owner, id).catch(() => {});
    signal.addEventListener('abort', erase);
    try {
      for (;;) {
        signal.throwIfAborted();
        const { status, result, error } = await this.wait(owner, id, HOUR_SECONDS);
        if (error) throw new WhospokeError(error.code, error.message);
        if (result) return result;
        if (status === 'canceled') throw new WhospokeError('no_result', `Job ${id} was canceled.`);
        if (this.#closing.signal.aborted) {
          throw new WhospokeError('shutting_down', 'The server is stopping. Send the request again.');
        }
      }
    } finally {
      signal.removeEventListener('abort', erase);
      await erase();
    }
  }

  /** A job that is already finished stays as it is. */
  async cancel(owner: string, id: string): Promise<Job> {
    await this.get(owner, id);
    await this.#finish(id, { status: 'canceled' });
    return this.get(owner, id);
  }

  async erase(owner: string, id: string): Promise<void> {
    await this.get(owner, id);
    await this.#release(id, await this.context.store.jobs.erase(id));
  }

  /** Running jobs are stopped, and begin again on another node or at the next start. */
  async close(): Promise<void> {
    this.#closing.abort();
    const queues = [this.#upkeep, this.#downloads.queue, this.#queue, this.#spareQueue, this.webhooks.queue];
    await Promise.all(queues.map((queue) => queue.close()));
    await this.#runner.close();
  }

  async #requeue(limit: number): Promise<void> {
    await this.#queue.add(await this.context.store.jobs.turnsDue(limit));
    await this.#downloads.queue.add(await this.context.store.jobAudio.downloadsDue(limit));
    await this.webhooks.requeue(limit);
  }

  async #takeTurn(turn: string, closing: AbortSignal): Promise<number | undefined> {
    const { jobs } = this.context.store;
    // Whoever finished or erased the job that brought this turn may have failed before removing its audio.
    if (!(await jobs.areUnfinished([turn])).get(turn)) await this.#release(turn);
    const job = await jobs.start(turn);
    return job && this.#work(job, closing);
  }

  async #takeSpareTurn(turn: string, closing: AbortSignal): Promise<number> {
    const job = await this.context.store.jobs.start(turn);
    if (!job) return Date.now() + SPARE_POLL_MILLISECONDS;
    return (await this.#work(job, closing)) ?? Date.now();
  }

  /** Returns when to try the job again, if it needs that. */
  async #work(job: StartedJob, closing: AbortSignal): Promise<number | undefined> {
    const { id } = job;
    const stop = following(closing);
    void this.#watch.until(id, stop.signal).then(() => stop.abort());
    const run = { id, stop };
    this.#running.add(run);
    try {
      const startedAt = performance.now();
      const outcome = await tryJob(job, stop.signal, { ...this.context, runner: this.#runner });
      if (typeof outcome === 'number') return outcome;
      const seconds = (performance.now() - startedAt) / 1000;
      if (outcome) await this.#finish(id, outcome, seconds, job.attachment && UNCOLLECTED_SECONDS);
      // Whoever finished or erased it may have failed before this step.
      else await this.#release(id);
      return undefined;
    } finally {
      stop.abort();
      this.#running.delete(run);
    }
  }

  async #finish(
    id: string,
    outcome: JobOutcome,
    seconds = 0,
    retentionSeconds = this.context.retentionSeconds,
  ): Promise<void> {
    const { store, log, onFinished } = this.context;
    const job = await store.jobs.finish(id, outcome, retentionSeconds);
    if (!job) return;
    log.info({ job: id, status: job.status, code: job.error?.code }, 'job finished');
    onFinished(job, outcome.status === 'succeeded' ? { audioSeconds: outcome.result.duration, seconds } : undefined);
    if (job.webhook) await this.webhooks.add(id);
    await this.#release(id);
  }

  /** The record comes first: audio that a crash leaves behind is swept, but lost audio is lost. */
  async #release(id: string, audio?: string[]): Promise<void> {
    const { store } = this.context;
    for (const run of this.#running) if (run.id === id) run.stop.abort();
    try {
      await removeAll(store.audio, audio ?? (await store.jobAudio.of(id)));
    } finally {
      this.#watch.tell(id);
    }
  }
}

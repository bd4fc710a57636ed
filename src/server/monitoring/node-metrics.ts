import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Jobs } from '../../jobs/jobs.js';
import type { Job } from '../../protocol/jobs.js';
import type { Store } from '../../store/store.js';
import type { StoreHealth } from './store-health.js';

export const PREFIX = 'whospoke_';
/** prom-client's gauges whose names would pass for counters. Each has a twin without the ending. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `${PREFIX}nodejs_active_${kind}_total`);

const JOB_BUCKETS = [0.5, 2, 10, 60, 300, 1800, 7200];

/**
 * What every node reports: its process, its store and jobs. Each app has its own registry, so that several can live in
 * one process. Every label takes its values from our own code, and never from a request.
 */
export class NodeMetrics {
  readonly registry = new Registry();
  readonly #jobsFinished = this.counter('jobs_finished_total', 'Jobs that are over.', ['status']);
  readonly #jobAudio = this.counter('job_audio_seconds_total', 'Audio in the jobs that succeeded.');
  readonly #jobWork = this.counter('job_processing_seconds_total', 'Time that those jobs ran for.');
  readonly #jobDuration = this.histogram('job_duration_seconds', "From a job's upload to its end.", JOB_BUCKETS);

  constructor() {
    // Prometheus sees no increase in a series that is born at 1.
    for (const status of ['succeeded', 'failed', 'canceled']) this.#jobsFinished.inc({ status }, 0);
  }

  countJob({ status, created_at }: Job, work?: { audioSeconds: number; seconds: number }): void {
    this.#jobsFinished.inc({ status });
    this.#jobDuration.observe(secondsSince(Date.parse(created_at)));
    this.#jobAudio.inc(work?.audioSeconds ?? 0);
    this.#jobWork.inc(work?.seconds ?? 0);
  }

  /** Adds the figures that are read at each scrape, and so cost nothing in between. */
  watch({ jobs, store, health }: { jobs: Jobs; store: Store; health: StoreHealth }): void {
    collectDefaultMetrics({ register: this.registry, prefix: PREFIX });
    for (const name of MISNAMED) this.registry.removeSingleMetric(name);
    // An outage of the database must not fail the scrape that would show it.
    const waiting = async () => ((await health.isUp()) ? store.jobs.waiting().catch(() => undefined) : undefined);
    this.gauge('store_up', 'Whether the store takes writes.', async () => Number(await health.isUp()));
    this.gauge('jobs_running', 'Jobs being diarized.', () => jobs.runningCount);
    this.gauge('jobs_queued', 'Jobs that wait to run.', async () => (await waiting())?.count ?? NaN);
    this.gauge('job_queue_age_seconds', 'The age of the oldest job that waits, or 0.', async () => {
      const queue = await waiting();
      return queue ? secondsSince(queue.oldestAt ?? Infinity) : NaN;
    });
  }

  protected counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }

  protected histogram(name: string, help: string, buckets: number[], labelNames: string[] = []): Histogram {
    return new Histogram({ name: PREFIX + name, help, buckets, labelNames, registers: [this.registry] });
  }

  protected gauge(name: string, help: string, read: () => number | Promise<number>): void {
    new Gauge({
      name: PREFIX + name,
      help,
      registers: [this.registry],
      async collect() {
        this.set(await read());
      },
    });
  }
}

function secondsSince(milliseconds: number): number {
  return Math.max(0, Date.now() - milliseconds) / 1000;
}

import type { FastifyInstance } from 'fastify';
import { Counter } from 'prom-client';
import type { NetworksOnDemand } from '../../pretrained/on-demand.js';
import type { Sessions } from '../../sessions/sessions.js';
import type { ReplyBatch } from '../../workers/commands.js';
import type { WorkerPool } from '../../workers/pool.js';
import type { WorkerLink } from '../../workers/worker-link.js';
import { NodeMetrics, PREFIX } from './node-metrics.js';

/** Close together around the default latency. */
const LAG_BUCKETS = [0.25, 0.5, 0.75, 0.875, 1, 1.125, 1.25, 1.5, 2, 3, 5.25, 10];
const WAIT_BUCKETS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const REQUEST_BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300];

/** What a node that serves requests and streams reports. */
export class Metrics extends NodeMetrics {
  readonly sessionsClosed = this.counter('sessions_closed_total', 'Sessions that are over.', ['outcome']);
  readonly sessionsRefused = this.counter('sessions_refused_total', 'Connections that got no session.', ['code']);
  readonly #audio = this.counter('audio_seconds_total', 'Live audio diarized, gaps included.');
  readonly #lag = this.histogram('label_lag_seconds', 'How far new live labels trail the audio.', LAG_BUCKETS);
  readonly #wait = this.histogram('label_wait_seconds', 'From reading live audio to labelling it.', WAIT_BUCKETS);
  readonly workerDeaths = this.counter('worker_deaths_total', 'Worker threads that died.');
  readonly #requests = this.counter('http_requests_total', 'HTTP requests answered.', ['method', 'route', 'status']);
  readonly #requestDuration = this.histogram(
    'http_request_duration_seconds',
    'Time to answer an HTTP request, upload and wait included.',
    REQUEST_BUCKETS,
    ['method', 'route'],
  );

  constructor() {
    super();
    // Prometheus sees no increase in a series that is born at 1, so those that alerts watch begin at 0.
    for (const outcome of ['completed', 'disconnected', 'internal_error']) this.sessionsClosed.inc({ outcome }, 0);
    for (const code of ['server_full', 'rate_limited', 'unauthorized']) this.sessionsRefused.inc({ code }, 0);
  }

  countAudio(seconds: number, lags: ReplyBatch['lags']): void {
    this.#audio.inc(seconds);
    for (const [lag, wait] of lags) {
      this.#lag.observe(lag);
      this.#wait.observe(wait);
    }
  }

  countRequests(app: FastifyInstance): void {
    app.addHook('onResponse', async ({ method, routeOptions, ws }, { statusCode, elapsedTime }) => {
      if (ws) return;
      const labels = routeOptions.url ? { method, route: routeOptions.url } : { method: 'other', route: 'other' };
      this.#requests.inc({ ...labels, status: statusCode });
      this.#requestDuration.observe(labels, elapsedTime / 1000);
    });
  }

  /** Adds the figures that are read at each scrape, and so cost nothing in between. */
  watchSessions({
    sessions,
    pool,
    networks,
  }: {
    sessions: Sessions;
    pool: WorkerPool;
    networks: NetworksOnDemand;
  }): void {
    this.gauge('sessions_active', 'Live sessions.', () => sessions.live.length);
    this.gauge(
      'sessions_slowed',
      'Live sessions held by back-pressure.',
      () => sessions.live.filter(({ state }) => state === 'slowed').length,
    );
    const load = () => sessions.capacity.load;
    this.gauge('load', 'What the live sessions need of the threads, 1 at saturation.', load);
    this.gauge('load_ratio', `The same value as ${PREFIX}load.`, load);
    this.gauge('workers', 'Running worker threads.', () => pool.running.length);
    new Counter({
      name: `${PREFIX}inference_cpu_seconds_total`,
      help: 'Processor time that the pretrained networks have spent on live sessions.',
      registers: [this.registry],
      collect() {
        this.reset();
        this.inc((networks.running?.pool.cpuMilliseconds ?? 0) / 1000);
      },
    });
    // By increments, so that the sum does not fall when a thread dies.
    const counted = new WeakMap<WorkerLink, number>();
    new Counter({
      name: `${PREFIX}worker_busy_seconds_total`,
      help: 'Time that the worker threads have spent working.',
      registers: [this.registry],
      collect() {
        for (const worker of pool.running) {
          const { busySeconds } = worker;
          this.inc(Math.max(0, busySeconds - (counted.get(worker) ?? 0)));
          counted.set(worker, busySeconds);
        }
      },
    });
  }
}

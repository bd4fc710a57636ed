import type { FastifyInstance } from 'fastify';
import { type DestinationStream, pino } from 'pino';
import type { Fault } from '../errors.js';
import { assertAllowedTarget } from '../jobs/webhook-targets.js';
import { Sessions } from '../sessions/sessions.js';
import { CORES } from '../workers/cores.js';
import { WorkerPool } from '../workers/pool.js';
import { TaskRunner } from '../workers/task-runner.js';
import { addOpenApi } from './http/openapi.js';
import { handleNotFound } from './http/problems.js';
import { addUploads } from './http/uploads.js';
import { Metrics } from './monitoring/metrics.js';
import { buildNode } from './node.js';
import { addConsoleRoutes } from './routes/console-routes.js';
import { addDefaultsRoute } from './routes/defaults-route.js';
import { addJobRoutes } from './routes/job-routes.js';
import { addModelRoutes } from './routes/model-routes.js';
import { addOpenAiRoute } from './routes/openai-route.js';
import { addOpenApiRoute, addOperationsRoutes } from './routes/operations-routes.js';
import { addSessionRoutes } from './routes/session-routes.js';
import { addSpeakerRoutes } from './routes/speaker-routes.js';
import { addStreamRoute } from './routes/stream-route.js';
import { addTokenRoutes } from './routes/token-routes.js';
import { listed, type Settings } from './settings/settings.js';
import { addCallRoutes } from './telephony/call-routes.js';

/** A lone server is away until it has stopped. In a cluster the other nodes take new calls, so the old ones may end. */
const GRACE_SECONDS = { lone: 5, cluster: 3600 };
/** With the longest `latency`, this keeps the stored labels within 15 seconds of the clock. */
const CHECKPOINT_SECONDS = 5;
const JOB_URLS = ['/jobs', '/v1/audio/transcriptions'];

declare module 'fastify' {
  interface FastifyInstance {
    /** Gives the sessions their grace period, and resolves once each has its result. `close` alone gives them none. */
    drain(): Promise<void>;
    /** The finished sessions that are not in the store. After `close` they are lost. */
    unstoredSessions(): number;
  }
}

/** The whole service, not yet listening. It holds its data folder until `close`, and works from `ready`. Logs go to standard output. */
export async function buildApp(settings: Settings, logStream?: DestinationStream): Promise<FastifyInstance> {
  const log = pino({ level: settings.log_level }, logStream);
  const metrics = new Metrics();
  const node = await buildNode('serve', settings, log, metrics);
  const { app, access, store, resolver, networks, tokens, jobs, health, nodeName } = node;
  const pool = new WorkerPool({
    onAudio: (seconds, lags) => metrics.countAudio(seconds, lags),
    shareNetworks: () => networks.running?.share(),
    onDeath: (cause) => {
      metrics.workerDeaths.inc();
      log.error({ err: cause }, 'worker thread died');
    },
  });
  const sessions = new Sessions({
    log,
    pool,
    store,
    resolver,
    networks,
    node: nodeName,
    maxSessions: settings.max_sessions,
    idleSeconds: settings.idle_timeout,
    maxLoad: settings.max_load,
    burstSessions: settings.burst_sessions * Math.min(settings.workers, CORES),
    resumeSeconds: settings.resume_window,
    retentionSeconds: settings.session_retention,
    // Each one also tells a cluster that this node is alive.
    checkpointSeconds: Math.min(CHECKPOINT_SECONDS, settings.worker_timeout / 3),
    checkWebhook: (url) => assertAllowedTarget(url, listed(settings.webhook_allowed_addresses)),
    deliver: (id) => jobs.webhooks.add(id),
    onClosed: (outcome) => metrics.sessionsClosed.inc({ outcome }),
  });
  // For what a request waits for, which must not queue behind jobs.
  const runner = new TaskRunner(settings.workers, jobs.pacer);
  jobs.pacer.liveCores = () => sessions.capacity.load * settings.workers;
  metrics.watchSessions({ sessions, pool, networks });

  app.addHook('onReady', () => pool.start(settings.workers));
  if (settings.preset === 'accurate') app.addHook('onReady', async () => void (await networks.start()));
  app.addHook('onReady', async () => sessions.start());
  app.decorate('drain', () => sessions.drain(settings.shutdown_grace ?? GRACE_SECONDS[nodeName ? 'cluster' : 'lone']));
  app.decorate('unstoredSessions', () => sessions.unstored);
  app.addHook('onClose', async () => {
    await Promise.all([pool.stop(), runner.close()]);
  });

  const limits = { maxBytes: settings.max_upload_bytes, idleSeconds: settings.idle_timeout };
  const services = { ...node, sessions, metrics, runner, limits };
  metrics.countRequests(app);
  await addOpenApi(app);
  // First, so that a refused handshake is known for one, and has its socket closed.
  await addStreamRoute(app, services);
  await access.guard(app);
  // Before the body is looked at, or a fault in it would hide that there is no such route.
  app.addHook('onRequest', async (request, reply) => request.is404 && handleNotFound(request, reply));
  app.addHook('onRequest', async ({ method, routeOptions }) => {
    if (sessions.draining && method === 'POST' && JOB_URLS.includes(routeOptions.url ?? '')) throw sessions.refusal();
  });
  // After the sessions have finished, and so queued their webhooks.
  app.addHook('preClose', () => jobs.webhooks.settle());
  app.addHook('preClose', () => jobs.close());
  await addUploads(app);
  addJobRoutes(app, services);
  addOpenAiRoute(app, services);
  addSessionRoutes(app, services);
  addCallRoutes(app, services);
  addModelRoutes(app, services);
  addSpeakerRoutes(app, services);
  await addTokenRoutes(app, { tokens });
  const noWorkers: Fault = { code: 'no_workers', message: 'No worker thread is running.' };
  const refusal = () => sessions.refusal() ?? (pool.running.length > 0 ? undefined : noWorkers);
  addOperationsRoutes(app, { metrics, health, refusal });
  addDefaultsRoute(app, settings);
  addOpenApiRoute(app);
  addConsoleRoutes(app);
  return app;
}

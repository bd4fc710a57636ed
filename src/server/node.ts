import Fastify, { type FastifyInstance, LogController } from 'fastify';
import { serializerCompiler } from 'fastify-type-provider-zod';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { Jobs } from '../jobs/jobs.js';
import { openNetworks } from '../pretrained/networks.js';
import { NetworksOnDemand } from '../pretrained/on-demand.js';
import { modelSettingsOf } from '../pretrained/settings.js';
import { parseFields } from '../protocol/fields.js';
import { recogniserOf } from '../protocol/recogniser.js';
import { embeddedQueues, type OpenQueue } from '../queue/queue.js';
import { Recovery } from '../sessions/recovery.js';
import { Resolver } from '../store/resolver.js';
import { openEmbeddedStore, type Store } from '../store/store.js';
import { CORES } from '../workers/cores.js';
import { Access } from './access/access.js';
import { ApiKeys } from './access/api-keys.js';
import { Tokens } from './access/tokens.js';
import { handleError } from './http/problems.js';
import type { NodeMetrics } from './monitoring/node-metrics.js';
import { StoreHealth } from './monitoring/store-health.js';
import { clusterOf } from './settings/cluster-settings.js';
import { listed, type Settings } from './settings/settings.js';

const EXPIRY_SECONDS = 60;

/** What `serve` and `worker` share: the store, the jobs, and an app with no routes. The caller closes the jobs. */
export async function buildNode(role: 'serve' | 'worker', settings: Settings, log: Logger, metrics: NodeMetrics) {
  const keys = new ApiKeys(settings.api_keys);
  keys.assertEnoughFor(settings.host);
  const recogniser = recogniserOf(settings);
  const cluster = clusterOf(settings);
  const threads = Math.min(settings.workers, Math.ceil(CORES));
  const networks = new NetworksOnDemand({ ...modelSettingsOf(settings), threads }, log);
  // A node that cannot serve its default preset must not start.
  if (settings.preset === 'accurate') await (await openNetworks(await networks.files())).close();
  // A lone server never loads the cluster's packages.
  const { store, openQueue }: { store: Store; openQueue: OpenQueue } = cluster
    ? await (await import('./cluster.js')).joinCluster(cluster, log)
    : { store: await openEmbeddedStore(settings.data_dir, log), openQueue: embeddedQueues(log) };
  const tokens = new Tokens(store.tokens, keys);
  const health = new StoreHealth(store, log);
  const resolver = new Resolver(store, { preset: settings.preset, networks });
  const jobs = new Jobs({
    log,
    store,
    resolver,
    openQueue,
    recogniser,
    concurrency: cluster && role === 'serve' ? 0 : settings.workers,
    requeueSeconds: settings.worker_timeout,
    expirySeconds: Math.min(EXPIRY_SECONDS, settings.job_retention, settings.session_retention),
    maxQueued: settings.max_queued_jobs,
    retentionSeconds: settings.job_retention,
    allowedAddresses: listed(settings.webhook_allowed_addresses),
    // The nodes that take uploads download too, under the same limits.
    downloadLimits:
      role === 'serve'
        ? {
            allowedAddresses: listed(settings.url_allowed_addresses),
            maxBytes: settings.max_upload_bytes,
            idleSeconds: settings.idle_timeout,
          }
        : undefined,
    onFinished: (job, work) => metrics.countJob(job, work),
  });
  metrics.watch({ jobs, store, health });
  const app = bareApp(log);
  const recovery = new Recovery({
    log,
    store,
    silenceSeconds: 2 * settings.worker_timeout,
    deliver: (id) => jobs.webhooks.add(id),
  });
  app.addHook('onReady', () => jobs.start());
  app.addHook('onReady', () => recovery.start());
  // The first of these hooks runs last.
  app.addHook('onClose', () => store.close());
  app.addHook('onClose', () => recovery.close());
  app.addHook('onClose', () => networks.close());
  const access = new Access(settings, keys, tokens);
  return { app, access, store, resolver, networks, tokens, jobs, health, nodeName: cluster?.nodeName };
}

function bareApp(log: Logger): FastifyInstance {
  const app: FastifyInstance = Fastify({
    loggerInstance: log as FastifyInstance['log'],
    // Sessions log themselves; probes and scrapes would only bury them.
    logController: new LogController({ disableRequestLogging: true }),
    // /readyz gives the reason instead.
    return503OnClosing: false,
    // By then every session is over, and a connection that never sent a request must not hold up the exit.
    forceCloseConnections: true,
    frameworkErrors: handleError,
    // Taking up a long queue on a busy machine may need more than the 10 seconds that a hook gets by default.
    pluginTimeout: 0,
    // A speaker's name is a part of the path.
    routerOptions: { maxParamLength: 4096 },
  });
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (data) => {
    try {
      return { value: parseFields(schema, data) };
    } catch (error) {
      return { error: error as Error };
    }
  });
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(handleError);
  return app;
}

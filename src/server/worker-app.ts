import type { FastifyInstance } from 'fastify';
import { type DestinationStream, pino } from 'pino';
import { WhospokeError } from '../errors.js';
import { sendProblem } from './http/problems.js';
import { NodeMetrics } from './monitoring/node-metrics.js';
import { buildNode } from './node.js';
import { addOperationsRoutes } from './routes/operations-routes.js';
import type { Settings } from './settings/settings.js';

/** A cluster's worker, not yet listening. It takes jobs from `ready`, and serves only its health and metrics. */
export async function buildWorkerApp(settings: Settings, logStream?: DestinationStream): Promise<FastifyInstance> {
  if (!settings.database_url) {
    const message = 'A worker needs WHOSPOKE_DATABASE_URL. On one machine, "whospoke serve" runs the jobs itself.';
    throw new WhospokeError('invalid_option', message);
  }
  const metrics = new NodeMetrics();
  const log = pino({ level: settings.log_level }, logStream);
  const { app, access, jobs, health } = await buildNode('worker', settings, log, metrics);
  await access.guard(app);
  app.addHook('preClose', () => jobs.close());
  addOperationsRoutes(app, { metrics, health });
  const message = 'This is a worker, which answers only /healthz, /readyz and /metrics.';
  app.setNotFoundHandler((_request, reply) => sendProblem(reply, { code: 'not_found', message }));
  return app;
}

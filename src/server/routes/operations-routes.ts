import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Fault } from '../../errors.js';
import { contentResponse, problemResponse, sendProblem } from '../http/problems.js';
import type { NodeMetrics } from '../monitoring/node-metrics.js';
import type { StoreHealth } from '../monitoring/store-health.js';

const okSchema = z.object({ status: z.literal('ok') }).describe('All is well.');

interface Operations {
  metrics: NodeMetrics;
  health: StoreHealth;
  /** Why this node is not ready, the store aside. */
  refusal?(): Fault | undefined;
}

/** The routes of every node, workers included. */
export function addOperationsRoutes(app: FastifyInstance, { metrics, health, refusal }: Operations): void {
  app.get(
    '/healthz',
    {
      config: { access: 'public' },
      schema: { operationId: 'health', summary: 'Whether the process is alive', response: { 200: okSchema } },
    },
    () => ({ status: 'ok' }),
  );

  app.get(
    '/readyz',
    {
      config: { access: 'public' },
      schema: {
        operationId: 'readiness',
        summary: 'Whether new sessions and jobs would be served',
        response: {
          200: okSchema,
          503: problemResponse('It is full, shutting down, without a worker thread, or unable to write to its store.'),
        },
      },
    },
    async (_request, reply) => {
      const problem = refusal?.() ?? (await health.refusal());
      return problem
        ? sendProblem(reply, {
            code: problem.code,
            message: problem.message,
            retryAfter: problem.retryAfter,
            status: 503,
          })
        : reply.send({ status: 'ok' });
    },
  );

  app.get(
    '/metrics',
    {
      schema: {
        operationId: 'metrics',
        summary: 'Metrics for Prometheus',
        response: { 200: contentResponse('text/plain', z.string(), 'The text exposition format.') },
      },
    },
    async (_request, reply) => reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );
}

export function addOpenApiRoute(app: FastifyInstance): void {
  app.get(
    '/openapi.yaml',
    {
      schema: {
        operationId: 'openapi',
        summary: 'This document',
        response: { 200: contentResponse('application/yaml', z.looseObject({}), 'OpenAPI 3.1.') },
      },
    },
    (_request, reply) => reply.type('application/yaml; charset=utf-8').send(app.swagger({ yaml: true })),
  );
}

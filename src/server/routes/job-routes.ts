import { randomUUID } from 'node:crypto';
import { parse } from 'node:path';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { noSuchJob } from '../../jobs/jobs.js';
import { parseFields } from '../../protocol/fields.js';
import {
  type Job,
  jobBodySchema,
  jobFilterSchema,
  jobPageSchema,
  jobSchema,
  listedJobQuerySchema,
  submissionSchema,
  UNFINISHED,
} from '../../protocol/jobs.js';
import type { Result } from '../../protocol/result.js';
import { StoreUnavailable } from '../../store/faults.js';
import { parseJobQuery, receiveJob } from '../http/job-request.js';
import type { App, Services } from '../http/route-types.js';
import { addResultRoutes } from './result-routes.js';

const tags = ['jobs'];
const params = z.object({ id: z.string().describe("The job's id.") });

const uploadHeaders = z.looseObject({
  'idempotency-key': z
    .string()
    .regex(/^[\x20-\x7e]{1,255}$/, { error: 'must be 1 to 255 ASCII characters' })
    .optional()
    .describe('An upload that repeats a key, with the same audio and options, gets the first job again.'),
});

export function addJobRoutes(app: App, services: Services): void {
  const { jobs, store, runner, limits } = services;
  /** For a route of one job: to a token, any job but its own does not exist. */
  const oneJob = {
    config: { tokens: true },
    async preHandler({ grant, params }: FastifyRequest) {
      const { id } = params as { id: string };
      if (grant && !(await store.jobs.wasMadeBy(id, grant.id))) throw noSuchJob(id);
    },
  } as const;

  app.post(
    '/jobs',
    {
      config: {
        tokens: true,
        json: jobBodySchema,
        upload: 'Any audio or video file, or one for each participant. Options may also be fields of the form.',
      },
      schema: {
        operationId: 'createJob',
        summary: 'Diarize a recording',
        tags,
        querystring: listedJobQuerySchema,
        headers: uploadHeaders,
        response: { 200: jobSchema, 202: jobSchema },
      },
      // The query is checked with the form's fields, and as it came: defaults depend on the method.
      validatorCompiler: () => () => true,
    },
    async (request, reply) => {
      const { owner, grant } = request;
      const key = parseFields(uploadHeaders, request.headers)['idempotency-key'];
      // A mistake in the query is refused before the upload, unless the body may yet change what it means.
      jobs.assertCanRun(parseJobQuery(request.query));
      // Or each try during an outage would leave its audio to be swept.
      if (store.isShared) await store.ping();
      const id = randomUUID();
      const { wait, digest, ...rest } = await receiveJob(request, { id, digests: key !== undefined }, services);
      // A token's keys are its own, or it could be answered with another's job. No header holds a line break.
      const idempotency = key ? { key: grant ? `${grant.id}\n${key}` : key, audioDigest: digest } : undefined;
      const accepted = await jobs.submit({ id, owner, tokenId: grant?.id, ...rest, idempotency });
      const asAccepted = (error: unknown) => (error instanceof StoreUnavailable ? accepted : Promise.reject(error));
      const job = wait ? await jobs.wait(owner, accepted.id, wait).catch(asAccepted) : accepted;
      const status = wait && !UNFINISHED.includes(job.status) ? 200 : 202;
      return reply.code(status).header('location', `/jobs/${job.id}`).send(job);
    },
  );

  app.get(
    '/jobs',
    {
      config: { tokens: true },
      schema: {
        operationId: 'listJobs',
        summary: 'List your jobs',
        tags,
        querystring: jobFilterSchema,
        response: { 200: jobPageSchema },
      },
    },
    (request) => store.jobs.list(request, request.query),
  );

  app.get(
    '/jobs/:id',
    {
      ...oneJob,
      schema: {
        operationId: 'getJob',
        summary: 'A job, with its result or error once it is finished',
        tags,
        params,
        querystring: z.strictObject({ wait: submissionSchema.shape.wait }),
        response: { 200: jobSchema },
      },
    },
    ({ owner, params: { id }, query: { wait } }) => (wait ? jobs.wait(owner, id, wait) : jobs.get(owner, id)),
  );

  app.post(
    '/jobs/:id/cancel',
    {
      ...oneJob,
      schema: {
        operationId: 'cancelJob',
        summary: 'Stop a job and keep its record',
        tags,
        params,
        response: { 200: jobSchema },
      },
    },
    ({ owner, params: { id } }) => jobs.cancel(owner, id),
  );

  app.delete(
    '/jobs/:id',
    {
      ...oneJob,
      schema: {
        operationId: 'deleteJob',
        summary: 'Stop a job, and erase its audio, result and record',
        tags,
        params,
        response: { 204: z.undefined().describe('Erased.') },
      },
    },
    async ({ owner, params: { id } }, reply) => {
      await jobs.erase(owner, id);
      return reply.code(204).send();
    },
  );

  addResultRoutes(app, {
    kind: 'Job',
    store,
    runner,
    limits,
    async find(request, id) {
      await oneJob.preHandler(request);
      const job = await jobs.get(request.owner, id);
      return { result: resultOf(job), name: parse(job.filename ?? '').name || job.external_id || id };
    },
  });

  app.get(
    '/webhook-secret',
    {
      schema: {
        operationId: 'getWebhookSecret',
        summary: 'The secret that signs your webhooks',
        tags,
        response: { 200: z.object({ secret: z.string() }).describe('For any Standard Webhooks library.') },
      },
    },
    async ({ owner }, reply) =>
      reply.header('cache-control', 'no-store').send({ secret: await store.webhookSecret(owner) }),
  );
}

function resultOf({ id, status, result, error }: Job): Result {
  if (result) return result;
  const reason = error ? `It failed: ${error.message}` : `It is ${status}.`;
  throw new WhospokeError('no_result', `Job ${id} has no result. ${reason}`);
}

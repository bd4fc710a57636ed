import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { isDiskFull, StoreUnavailable, storeUnavailable } from '../../store/faults.js';
import { TaskCrash } from '../../workers/task-runner.js';

const PROBLEM_TYPE = 'application/problem+json';

/** Any other fault in what the client gave us is a 400. */
const statuses: Record<string, number> = {
  unauthorized: 401,
  forbidden: 403,
  forbidden_origin: 403,
  not_found: 404,
  built_in_model: 409,
  group_model: 409,
  limit_reached: 409,
  no_result: 409,
  too_large: 413,
  idempotency_key_reused: 422,
  queue_full: 429,
  rate_limited: 429,
  ffmpeg_missing: 501,
  decoder_failed: 503,
  decoder_stalled: 503,
  shutting_down: 503,
};

export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.string().describe('Stable, for programs.'),
    detail: z.string().describe('The cause in words.'),
  })
  .describe('An HTTP error (RFC 9457).');

/** A route's entry for an error status. */
export function problemResponse(description: string) {
  return { description, content: { [PROBLEM_TYPE]: { schema: problemSchema } } };
}

export function sendProblem(
  reply: FastifyReply,
  status: number,
  { code, message, retryAfter }: Pick<WhospokeError, 'code' | 'message' | 'retryAfter'>,
): FastifyReply {
  if (retryAfter) reply.header('retry-after', retryAfter);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  return reply.code(status).type(PROBLEM_TYPE).send({ title: STATUS_CODES[status], status, code, detail: message });
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  if (error instanceof WhospokeError) return sendProblem(reply, statuses[error.code] ?? 400, error);
  if (isDiskFull(error)) {
    request.log.error({ err: error }, 'disk full');
    return sendProblem(reply, 507, {
      code: 'disk_full',
      message: "The server's disk is full, so the request had no effect.",
    });
  }
  if (error instanceof StoreUnavailable) {
    request.log.error({ reason: error.message }, 'store unavailable');
    return sendProblem(reply, 503, storeUnavailable);
  }
  if (error instanceof TaskCrash && error.wasToldToStop) {
    return sendProblem(reply, 503, {
      code: 'shutting_down',
      message: 'The server is stopping. Send the request again.',
    });
  }
  const status = error.statusCode ?? 500;
  if (status < 500) return sendProblem(reply, status, { code: 'invalid_request', message: error.message });
  request.log.error({ err: error }, 'request failed');
  return sendProblem(reply, status, { code: 'internal_error', message: 'The server failed. Its log gives the cause.' });
}

export function handleNotFound(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const [url] = request.url.split('?');
  const message = `There is no ${request.method} ${url}. /openapi.yaml lists the routes.`;
  // Preflights have a route that matches every path.
  const methods = request.server.supportedMethods.filter((method) => method !== 'OPTIONS');
  const allowed = methods.filter((method) => request.server.findRoute({ method, url }));
  if (allowed.length > 0) {
    return sendProblem(reply.header('allow', allowed.join(', ')), 405, { code: 'method_not_allowed', message });
  }
  return sendProblem(reply, 404, { code: 'not_found', message });
}

import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { errorCodes, type Fault, WhospokeError } from '../../errors.js';
import { isDiskFull, StoreUnavailable, storeUnavailable } from '../../store/faults.js';
import { TaskCrash } from '../../workers/task-runner.js';

const PROBLEM_TYPE = 'application/problem+json';

export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.string().describe('Stable, for programs.'),
    detail: z.string().describe('The cause in words.'),
  })
  .describe('An HTTP error (RFC 9457).');

/** A route's entry for a status whose body is not plain JSON. */
export function contentResponse(mediaType: string, schema: z.ZodType, description: string) {
  return { description, content: { [mediaType]: { schema } } };
}

export function problemResponse(description: string) {
  return contentResponse(PROBLEM_TYPE, problemSchema, description);
}

/** A fault, with a status where its code's own is not the right one. */
type HttpFault = Fault & { status?: number };

export function withFaultHeaders(reply: FastifyReply, fault: HttpFault): FastifyReply {
  const status = fault.status ?? errorCodes[fault.code].status;
  if (fault.retryAfter) reply.header('retry-after', fault.retryAfter);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  return reply.code(status);
}

export function sendProblem(reply: FastifyReply, fault: HttpFault): FastifyReply {
  const status = withFaultHeaders(reply, fault).statusCode;
  return reply
    .type(PROBLEM_TYPE)
    .send({ title: STATUS_CODES[status], status, code: fault.code, detail: fault.message });
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  return sendProblem(reply, faultOf(error, request));
}

/** What to tell the client of an error. What is not the client's doing is logged. */
export function faultOf(error: FastifyError, request: FastifyRequest): HttpFault {
  if (error instanceof WhospokeError) return error;
  if (isDiskFull(error)) {
    request.log.error({ err: error }, 'disk full');
    return { code: 'disk_full', message: "The server's disk is full, so the request had no effect." };
  }
  if (error instanceof StoreUnavailable) {
    request.log.error({ reason: error.message }, 'store unavailable');
    return storeUnavailable;
  }
  if (error instanceof TaskCrash && error.wasToldToStop) {
    return { code: 'shutting_down', message: 'The server is stopping. Send the request again.' };
  }
  const status = error.statusCode ?? 500;
  // Fastify quotes a malformed address whole, and its query may hold a secret.
  const message = error.code === 'FST_ERR_BAD_URL' ? 'The path has a malformed percent escape.' : error.message;
  if (status < 500) return { code: 'invalid_request', message, status };
  request.log.error({ err: error }, 'request failed');
  return { code: 'internal_error', message: 'The server failed. Its log gives the cause.', status };
}

export function handleNotFound(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const [url] = request.url.split('?');
  const message = `There is no ${request.method} ${url}. /openapi.yaml lists the routes.`;
  // Preflights have a route that matches every path.
  const methods = request.server.supportedMethods.filter((method) => method !== 'OPTIONS');
  const allowed = methods.filter((method) => request.server.findRoute({ method, url }));
  if (allowed.length > 0) {
    return sendProblem(reply.header('allow', allowed.join(', ')), { code: 'method_not_allowed', message });
  }
  return sendProblem(reply, { code: 'not_found', message });
}

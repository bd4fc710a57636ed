import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import type { WhospokeError } from '../../errors.js';
import { errorMessage } from '../../protocol/messages.js';
import { closeWithError } from '../../sessions/connection.js';
import { refusalOf } from '../../store/faults.js';
import type { Access } from '../access/access.js';
import { problemResponse, sendProblem } from './problems.js';

type Serve = (socket: WebSocket) => void;

interface SocketRoute {
  url: string;
  access: Access;
  schema: FastifySchema;
  /** Admits the caller and does whatever takes time, before the handshake, so that no message can come too early. It must keep to `request.grant`. */
  prepare(request: FastifyRequest, reply: FastifyReply): Promise<Serve>;
  /** Why a handshake would be turned away now, for a request that is not one. */
  unavailable?(): WhospokeError | undefined;
  /** Whether Twilio's signatures are admitted. */
  signatures?: true;
  /** Closes a socket that is refused. By default it is first sent an `error` message. */
  refuse?(socket: WebSocket, error: WhospokeError): void;
  onRefused?(error: WhospokeError, request: FastifyRequest): void;
}

/** A WebSocket route that reports a refusal after the handshake, where a browser can read it. */
export function addSocketRoute(app: FastifyInstance, route: SocketRoute): void {
  const prepared = new WeakMap<FastifyRequest, Serve | Error>();
  const response = {
    101: z.undefined().describe('The WebSocket is open.'),
    426: problemResponse('The request was not a WebSocket handshake.'),
    ...(route.schema.response as object),
  };
  app.route({
    method: 'GET',
    url: route.url,
    schema: { ...route.schema, response },
    config: { access: 'own', tokens: true, signatures: route.signatures },
    validatorCompiler: () => () => true,
    async preHandler(request, reply) {
      if (request.ws) prepared.set(request, await route.prepare(request, reply).catch((error: Error) => error));
      else await route.access.admit(request, reply);
    },
    handler(_request, reply) {
      const refusal = route.unavailable?.();
      if (refusal) return sendProblem(reply, refusal);
      const message = 'This route is a WebSocket. Connect with a WebSocket client, such as "whospoke stream".';
      return sendProblem(reply.header('upgrade', 'websocket'), { code: 'upgrade_required', message });
    },
    wsHandler(socket, request) {
      try {
        const serve = prepared.get(request);
        prepared.delete(request);
        if (typeof serve !== 'function') throw serve;
        serve(socket);
      } catch (cause) {
        const error = refusalOf(cause);
        if (!error) throw cause;
        route.onRefused?.(error, request);
        if (route.refuse) route.refuse(socket, error);
        else closeWithError(socket, errorMessage(error, true));
      }
    },
  });
}

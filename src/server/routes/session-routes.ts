import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { errorMessage } from '../../protocol/messages.js';
import { sessionFilterSchema, sessionInfoSchema, sessionPageSchema } from '../../protocol/sessions.js';
import { closeWithError } from '../../sessions/connection.js';
import type { App, Services } from '../http/route-types.js';
import { addSocketRoute } from '../http/socket-route.js';
import { addResultRoutes } from './result-routes.js';

const tags = ['sessions'];
const params = z.object({ id: z.string().describe("The session's id.") });

export function addSessionRoutes(app: App, { sessions, store, access, runner, limits }: Services): void {
  app.get(
    '/sessions',
    {
      config: { tokens: true },
      schema: {
        operationId: 'listSessions',
        summary: 'List your live and recently finished sessions',
        tags,
        querystring: sessionFilterSchema,
        response: { 200: sessionPageSchema },
      },
    },
    (request) => sessions.directory.list(request, request.query),
  );

  app.get(
    '/sessions/:id',
    {
      config: { tokens: true },
      schema: {
        operationId: 'getSession',
        summary: 'A session, with its labels so far',
        tags,
        params,
        response: { 200: sessionInfoSchema },
      },
    },
    (request) => sessions.directory.get(request, request.params.id),
  );

  app.delete(
    '/sessions/:id',
    {
      config: { tokens: true },
      schema: {
        operationId: 'deleteSession',
        summary: 'End a session, and erase its result and record',
        tags,
        params,
        response: { 204: z.undefined().describe('Erased.') },
      },
    },
    async (request, reply) => {
      await sessions.directory.erase(request, request.params.id);
      return reply.code(204).send();
    },
  );

  addResultRoutes(app, {
    kind: 'Session',
    store,
    runner,
    limits,
    assertSettled: (request, id) => sessions.directory.assertStored(request, id),
    async find(request, id) {
      const { result, external_id, error } = await sessions.directory.get(request, id);
      if (result) return { result, name: external_id ?? id };
      throw new WhospokeError('no_result', `Session ${id} has no result. It failed: ${error?.message}`);
    },
  });

  addSocketRoute(app, {
    url: '/sessions/:id/events',
    access,
    schema: {
      operationId: 'watchSession',
      summary: "Follow a session's messages over a WebSocket",
      description: 'Sends `ServerMessage`s, starting with the speakers and the timeline so far.',
      tags,
      params,
    },
    async prepare(request, reply) {
      await access.admit(request, reply);
      const watch = await sessions.directory.planWatch(request, (request.params as { id: string }).id);
      return (socket) => {
        const session = watch(socket);
        socket.on('close', () => session?.leave(socket));
        socket.once('message', () => {
          session?.leave(socket);
          closeWithError(
            socket,
            errorMessage({ code: 'invalid_message', message: 'A watcher may not send messages.' }, true),
          );
        });
      };
    },
  });
}

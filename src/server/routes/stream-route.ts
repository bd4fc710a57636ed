// Before anything that loads ws.
import '../http/websocket-masks.js';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import websocket from '@fastify/websocket';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { MAX_AUDIO_MESSAGE_BYTES } from '../../protocol/limits.js';
import { streamQuerySchema } from '../../protocol/messages.js';
import type { Session } from '../../sessions/session.js';
import { StoreUnavailable } from '../../store/faults.js';
import { problemResponse } from '../http/problems.js';
import type { App, Services } from '../http/route-types.js';
import { addSocketRoute } from '../http/socket-route.js';
import { messageTooLarge, StreamSocket } from '../http/stream-socket.js';

/** How long clients get to take their last messages at shutdown. With the grace period, it fits Docker's 10 seconds. */
const CLOSING_MILLISECONDS = 4000;

const schema = {
  operationId: 'stream',
  summary: 'Diarize live audio over a WebSocket',
  description:
    'Binary messages are audio, cut anywhere. Text messages are JSON: `ClientMessage` one way, `ServerMessage` the ' +
    'other. A browser cannot read a refused handshake, so a bad parameter or key comes back as an `error` message.',
  querystring: streamQuerySchema,
  response: {
    503: problemResponse('The request was not upgraded, and the server is full or shutting down.'),
  },
};

export async function addStreamRoute(app: App, { sessions, metrics, access }: Services): Promise<void> {
  /** The secret is enough, since a browser's token may have expired. A key or token that comes with it must fit. */
  async function resumingCaller(request: FastifyRequest, reply: FastifyReply): Promise<FastifyRequest | undefined> {
    access.checkPage(request);
    if (!request.headers.authorization && !(request.query as { token?: unknown }).token) return undefined;
    try {
      await access.admit(request, reply);
      return request;
    } catch (error) {
      // Only the database knows a token, and its outage must not cost a call that the secret alone could resume.
      if (error instanceof StoreUnavailable) return undefined;
      throw error;
    }
  }

  await app.register(websocket, {
    options: {
      // The types ask for ws's static exports too, which the subclass never needs.
      WebSocket: StreamSocket as never,
      maxPayload: MAX_AUDIO_MESSAGE_BYTES,
      // One message from each socket in turn, so that a flood of tiny ones cannot hold the thread.
      allowSynchronousEvents: false,
    },
    errorHandler(error, socket, request) {
      // After a fault in the client's frames ws is already closing, and must be left to deliver the reason.
      const ours = socket.readyState === socket.OPEN;
      request.log[ours ? 'error' : 'debug']({ err: error }, 'socket failed');
      if (ours) socket.terminate();
    },
    async preClose() {
      const server = app.websocketServer;
      let deadline: NodeJS.Timeout | undefined;
      const late = new Promise((resolve) => (deadline = setTimeout(resolve, CLOSING_MILLISECONDS)));
      await Promise.race([sessions.drain(0), late]);
      await sessions.close();
      const closed = once(server, 'close');
      server.close();
      await Promise.race([closed, late]);
      for (const socket of server.clients) socket.terminate();
      clearTimeout(deadline);
    },
  });

  app.websocketServer.on('connection', (socket: StreamSocket, request: IncomingMessage) => {
    socket.wire = request.socket;
  });

  addSocketRoute(app, {
    url: '/stream',
    access,
    schema,
    async prepare(request, reply) {
      const query = request.query as { resume?: unknown };
      if (query.resume !== undefined) {
        const resume = await sessions.planResume(query.resume, await resumingCaller(request, reply));
        return (socket) => serve(socket, resume(socket));
      }
      await access.admit(request, reply);
      const plan = await sessions.plan(request, query);
      return (socket) => serve(socket, sessions.open(socket, plan));
    },
    unavailable: () => sessions.refusal(),
    onRefused({ code, message }, request) {
      request.log.info({ code, reason: message }, 'session refused');
      metrics.sessionsRefused.inc({ code });
    },
  });
}

function serve(socket: WebSocket, session: Session | undefined): void {
  if (!session) return;
  socket.on('message', (bytes: Buffer, isBinary) => session.receive(socket, bytes, isBinary));
  socket.on('close', () => session.leave(socket));
  socket.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') session.stop(messageTooLarge);
    session.leave(socket);
  });
}

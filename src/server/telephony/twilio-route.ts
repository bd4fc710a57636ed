import type { FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { errorCodes, WhospokeError } from '../../errors.js';
import { describeCall, MAX_TWILIO_MESSAGE_BYTES, parseTwilioMessage, type TwilioStart } from '../../protocol/twilio.js';
import { refusalOf } from '../../store/faults.js';
import { bearerOf } from '../access/api-keys.js';
import type { App, Services } from '../http/route-types.js';
import { addSocketRoute } from '../http/socket-route.js';
import { TwilioCall } from './twilio-call.js';

// Until its start message a caller has shown no token, so it gets little time and memory.
const START_SECONDS = 10;
const MAX_BYTES_BEFORE_START = 2 * MAX_TWILIO_MESSAGE_BYTES;

const schema = {
  operationId: 'streamTwilio',
  summary: 'Diarize a call from Twilio Media Streams',
  description:
    "A WebSocket for TwiML's `<Stream>`. The options of `/stream`, `webhook_url` and `token` come as custom " +
    'parameters. Results go to `/sessions` and to the webhook.',
};

/** Twilio takes no message of ours, so the close frame alone gives the reason. */
function hangUp(socket: WebSocket, { code }: WhospokeError): void {
  socket.close(errorCodes[code].close, code);
}

export function addTwilioRoute(app: App, { sessions, metrics, access, limits }: Services): void {
  const { idleSeconds } = limits;

  function onRefused({ code, message }: WhospokeError, request: FastifyRequest): void {
    // Twilio shows nobody our reason, so the log must.
    request.log.warn({ code, reason: message }, 'call refused');
    metrics.sessionsRefused.inc({ code });
  }

  async function open(socket: WebSocket, request: FastifyRequest, start: TwilioStart): Promise<TwilioCall> {
    const { token, tracks, query } = describeCall(start);
    // Twilio signs only the URL of a handshake, so its signature never changes, and can be listed as a key.
    const { authorization, 'x-twilio-signature': signature } = request.headers;
    const credential = token ?? bearerOf(authorization) ?? signature?.toString();
    await access.identify(request, credential).catch((error: WhospokeError) => {
      if (token || error.code !== 'unauthorized') throw error;
      const other = signature ? ", or list Twilio's signature of the URL in WHOSPOKE_API_KEYS" : '';
      throw new WhospokeError(error.code, `Put <Parameter name="token" value="…"/> inside the <Stream>${other}.`);
    });
    const plan = await sessions.plan(request, query);
    return new TwilioCall(socket, {
      log: request.log,
      idleSeconds,
      tracks,
      open: (client) => sessions.open(client, plan),
    });
  }

  function serve(socket: WebSocket, request: FastifyRequest): void {
    const wire = request.raw.socket;
    /** What has been read while the start is looked into. */
    const held: Buffer[] = [];
    let receive = awaitStart;
    const closed = new Promise<number>((resolve) => socket.on('close', resolve));
    const seconds = Math.min(START_SECONDS, idleSeconds);
    const deadline = setTimeout(
      () => refuse(new WhospokeError('idle_timeout', `No start message came in ${seconds} seconds.`)),
      1000 * seconds,
    );
    const limitBytes = () => wire.bytesRead > MAX_BYTES_BEFORE_START && socket.terminate();

    function awaitStart(bytes: Buffer): void {
      const message = parseTwilioMessage(bytes);
      if (!message) return;
      if (message.event !== 'start') throw new WhospokeError('invalid_message', `${message.event} came before start.`);
      clearTimeout(deadline);
      socket.pause();
      receive = (next) => held.push(next);
      open(socket, request, message.start).then(begin).catch(refuse);
    }

    function begin(call: TwilioCall): void {
      wire.off('data', limitBytes);
      socket.resume();
      receive = (next) => call.receive(next);
      closed.then((code) => call.onClosed(code)).catch(refuse);
      for (const bytes of held.splice(0)) receive(bytes);
    }

    function refuse(cause: unknown): void {
      clearTimeout(deadline);
      receive = () => {};
      // The closing handshake needs the socket to be read.
      socket.resume();
      const error = refusalOf(cause);
      if (error) {
        onRefused(error, request);
        hangUp(socket, error);
      } else {
        request.log.error({ err: cause }, 'call failed');
        socket.terminate();
      }
    }

    wire.on('data', limitBytes);
    socket.on('close', () => clearTimeout(deadline));
    socket.on('message', (bytes: Buffer) => {
      try {
        receive(bytes);
      } catch (error) {
        refuse(error);
      }
    });
  }

  addSocketRoute(app, {
    url: '/stream/twilio',
    access,
    schema,
    async prepare(request) {
      access.checkPage(request);
      if (Object.keys(request.query as object).length > 0) {
        throw new WhospokeError('invalid_option', 'Twilio sends no query. Give each option as a <Parameter>.');
      }
      return (socket) => serve(socket, request);
    },
    unavailable: () => sessions.refusal(),
    signatures: true,
    refuse: hangUp,
    onRefused,
  });
}

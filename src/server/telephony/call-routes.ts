import type { FastifyRequest } from 'fastify';
import { WhospokeError } from '../../errors.js';
import type { App, Services } from '../http/route-types.js';
import { addSocketRoute } from '../http/socket-route.js';
import { Answering, hangUp } from './answering.js';
import { asterisk } from './asterisk.js';
import { freeswitch } from './freeswitch.js';
import { telnyx } from './telnyx.js';
import { twilio } from './twilio.js';
import { vonage } from './vonage.js';

export function addCallRoutes(app: App, services: Services): void {
  const { sessions, metrics, access } = services;

  function onRefused({ code, message }: WhospokeError, request: FastifyRequest): void {
    // A phone system shows nobody our reason, so the log must.
    request.log.warn({ code, reason: message }, 'call refused');
    metrics.sessionsRefused.inc({ code });
  }

  for (const system of [twilio, telnyx, vonage, asterisk, freeswitch]) {
    const { name, summary, description, queryRefusal, signatures } = system;
    addSocketRoute(app, {
      url: `/stream/${name.toLowerCase()}`,
      access,
      schema: {
        operationId: `stream${name}`,
        summary,
        description: `${description} Results go to \`/sessions\` and to the webhook.`,
      },
      async prepare(request, reply) {
        const query = request.query as { token?: unknown };
        access.checkPage(request);
        if (queryRefusal && Object.keys(query).length > 0) throw new WhospokeError('invalid_option', queryRefusal);
        const isAdmitted = Boolean(query.token);
        if (isAdmitted) await access.admit(request, reply);
        const context = {
          ...services,
          system,
          isAdmitted,
          onRefused: (error: WhospokeError) => onRefused(error, request),
        };
        return (socket) => new Answering(socket, request, context);
      },
      unavailable: () => sessions.refusal(),
      signatures,
      refuse: hangUp,
      onRefused,
    });
  }
}

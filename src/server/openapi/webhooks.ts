import { z } from 'zod';
import { jobSchema, UNFINISHED } from '../../protocol/jobs.js';
import { sessionInfoSchema } from '../../protocol/sessions.js';
import { withJsonSchemas } from './json-schema.js';

const headers = {
  'webhook-id': 'The id of the job or session. A delivery that comes twice has the same id.',
  'webhook-timestamp': 'When this try was made, in seconds since 1970.',
  'webhook-signature': 'Signed as Standard Webhooks specifies, with the secret from `GET /webhook-secret`.',
};

function webhook(noun: string, statuses: string[], data: z.ZodType) {
  const schema = z.object({
    type: z.enum(statuses.map((status) => `${noun}.${status}`)),
    timestamp: z.iso.datetime().describe(`When the ${noun} ended.`),
    data: data.describe(`The ${noun} with its result, and without its \`webhook\` field.`),
  });
  const post = {
    operationId: `${noun}Webhook`,
    summary: `A ${noun} that has a webhook_url has ended`,
    tags: ['webhooks'],
    security: [],
    parameters: Object.entries(headers).map(([name, description]) => ({
      name,
      in: 'header',
      required: true,
      description,
      schema: { type: 'string' },
    })),
    requestBody: { required: true, content: { 'application/json': { schema } } },
    responses: {
      '2XX': { description: 'The delivery is done.' },
      410: { description: 'The server gives up on this delivery.' },
      default: { description: 'The server tries again later, as it does when no answer comes.' },
    },
  };
  return withJsonSchemas({ post });
}

/** What the server posts to a `webhook_url`. */
export function describeWebhooks(): Record<string, object> {
  const endsOfJob = jobSchema.shape.status.options.filter((status) => !UNFINISHED.includes(status));
  return {
    job: webhook('job', endsOfJob, jobSchema),
    session: webhook('session', ['finished', 'failed'], sessionInfoSchema),
  };
}

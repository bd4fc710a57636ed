import { WhospokeError } from '../../errors.js';
import { parseFields } from '../../protocol/fields.js';
import { tokenRequestSchema, tokenSchema } from '../../protocol/tokens.js';
import { bearerOf } from '../access/api-keys.js';
import type { Tokens } from '../access/tokens.js';
import type { App } from '../http/route-types.js';

const MAX_BODY_BYTES = 4096;

export async function addTokenRoutes(app: App, { tokens }: { tokens: Tokens }): Promise<void> {
  // In a scope of its own, because every other route reads its body as a file.
  await app.register(async (scope: App) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'string', bodyLimit: MAX_BODY_BYTES }, (_request, text, done) =>
      done(null, text),
    );
    scope.post(
      '/tokens',
      {
        schema: {
          operationId: 'createToken',
          summary: 'Make a short-lived token for a browser or a call',
          description: 'The parameters may also come as a JSON object in the body.',
          tags: ['tokens'],
          querystring: tokenRequestSchema,
          response: { 201: tokenSchema },
        },
        // The query is checked with the body.
        validatorCompiler: () => () => true,
      },
      async ({ body, query, headers }, reply) => {
        const wanted = parseFields(tokenRequestSchema, { ...query, ...parseBody(body as string | undefined) });
        const token = await tokens.issue(bearerOf(headers.authorization), wanted);
        return reply.code(201).header('cache-control', 'no-store').send(token);
      },
    );
  });
}

function parseBody(text = ''): object {
  try {
    const value: unknown = JSON.parse(text.trim() || '{}');
    if (value instanceof Object && !Array.isArray(value)) return value;
  } catch {
    // Told below, in our own words.
  }
  throw new WhospokeError('invalid_request', 'The body must be empty, or a JSON object such as {"expires_in":60}.');
}

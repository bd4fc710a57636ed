import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { choiceField, parseFields } from '../../protocol/fields.js';
import { type Result, resultSchema } from '../../protocol/result.js';
import { exportFormats, exportResult, exportTypes } from '../../timeline/export.js';
import { transcriptFormats } from '../../timeline/transcript/formats.js';
import { MAX_TRANSCRIPT_BYTES } from '../../timeline/transcript/limits.js';
import type { App, Services } from '../http/route-types.js';
import { receiveBytes } from '../http/uploads.js';

const resultQuery = z.strictObject({ format: choiceField(exportFormats).default('json').describe('How to write it.') });
const transcriptQuery = z.strictObject({
  format: choiceField(transcriptFormats).optional().describe('How to write it; by default as it came.'),
});

const textContent = Object.fromEntries(
  Object.values(exportTypes).map(({ mediaType }) => [mediaType, { schema: z.string() }]),
);

interface ResultSource extends Pick<Services, 'runner' | 'limits'> {
  kind: 'Job' | 'Session';
  /** The result, and what to call the recording in a format that names it. It must keep to `request.grant`. */
  find(request: FastifyRequest, id: string): Promise<{ result: Result; name: string }>;
}

/** The routes that jobs and sessions share. */
export function addResultRoutes(app: App, { kind, runner, limits, find }: ResultSource): void {
  const noun = kind.toLowerCase();
  const tags = [`${noun}s`];
  const params = z.object({ id: z.string().describe(`The ${noun}'s id.`) });

  app.get(
    `/${noun}s/:id/result`,
    {
      config: { tokens: true },
      schema: {
        operationId: `get${kind}Result`,
        summary: `A ${noun}'s result as a file`,
        tags,
        params,
        querystring: resultQuery,
        response: {
          200: {
            description: 'The result.',
            content: { ...textContent, 'application/json': { schema: resultSchema } },
          },
        },
      },
    },
    async (request, reply) => {
      const { format } = request.query;
      const { result, name } = await find(request, request.params.id);
      const text = exportResult(result, format, name);
      return reply.type(`${exportTypes[format].mediaType}; charset=utf-8`).send(text as never);
    },
  );

  app.post(
    `/${noun}s/:id/transcript`,
    {
      config: { tokens: true, upload: "A recogniser's JSON, SRT or WebVTT." },
      schema: {
        operationId: `label${kind}Transcript`,
        summary: 'Put a speaker on each word or cue of a transcript',
        tags,
        params,
        querystring: transcriptQuery,
        response: {
          200: {
            description: 'The transcript.',
            content: { ...textContent, 'application/json': { schema: z.unknown() } },
          },
        },
      },
    },
    async (request, reply) => {
      const { result } = await find(request, request.params.id);
      const { bytes, fields } = await receiveBytes(request, { ...limits, maxBytes: MAX_TRANSCRIPT_BYTES });
      const { format } = parseFields(transcriptQuery, fields);
      const { text, mediaType } = await runner.run(
        'labelTranscript',
        { result, bytes, format },
        { owner: request.owner },
      );
      return reply.type(`${mediaType}; charset=utf-8`).send(text);
    },
  );
}

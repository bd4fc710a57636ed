import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { editRequestSchema, editStepSchema, MAX_EDITS_BYTES, undoQuerySchema } from '../../protocol/edits.js';
import { choiceField, parseFields } from '../../protocol/fields.js';
import { type Result, resultSchema } from '../../protocol/result.js';
import { versionOf } from '../../store/results.js';
import { exportFormats, exportResult, exportTypes } from '../../timeline/export.js';
import { transcriptFormats } from '../../timeline/transcript/formats.js';
import { MAX_TRANSCRIPT_BYTES } from '../../timeline/transcript/limits.js';
import { receiveJson } from '../http/json-body.js';
import type { App, Services } from '../http/route-types.js';
import { receiveBytes } from '../http/uploads.js';

const resultQuery = z.strictObject({ format: choiceField(exportFormats).default('json').describe('How to write it.') });
const transcriptQuery = z.strictObject({
  format: choiceField(transcriptFormats).optional().describe('How to write it; by default as it came.'),
});

const conditionHeaders = z.looseObject({
  'if-match': z.string().optional().describe('The ETag that you last saw. If the result has changed, you get 412.'),
});

const textContent = Object.fromEntries(
  Object.values(exportTypes).map(({ mediaType }) => [mediaType, { schema: z.string() }]),
);

interface ResultSource extends Pick<Services, 'store' | 'runner' | 'limits'> {
  kind: 'Job' | 'Session';
  /** The result, and what to call the recording in a format that names it. It must keep to `request.grant`. */
  find(request: FastifyRequest, id: string): Promise<{ result: Result; name: string }>;
  /** Throws if the result may still change by itself, or is not in the store yet. */
  assertSettled?(request: FastifyRequest, id: string): Promise<void>;
}

/** The routes that jobs and sessions share. */
export function addResultRoutes(app: App, { kind, store, runner, limits, find, assertSettled }: ResultSource): void {
  const noun = kind === 'Job' ? 'job' : 'session';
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
            description: 'The result, with an ETag for If-Match.',
            content: { ...textContent, 'application/json': { schema: resultSchema } },
          },
        },
      },
    },
    async (request, reply) => {
      const { format } = request.query;
      const { result, name } = await find(request, request.params.id);
      const text = exportResult(result, format, name);
      return tagged(reply, result)
        .type(`${exportTypes[format].mediaType}; charset=utf-8`)
        .send(text as never);
    },
  );

  /** The key of a result that the caller may edit. */
  async function editable(request: FastifyRequest, id: string) {
    await assertSettled?.(request, id);
    await find(request, id);
    return { kind: noun, id } as const;
  }

  app.patch(
    `/${noun}s/:id/result`,
    {
      config: { tokens: true, json: editRequestSchema },
      schema: {
        operationId: `edit${kind}Result`,
        summary: 'Name, merge and reassign speakers',
        tags,
        params,
        headers: conditionHeaders,
        response: { 200: resultSchema },
      },
    },
    async (request, reply) => {
      const key = await editable(request, request.params.id);
      const bodyLimits = { ...limits, maxBytes: MAX_EDITS_BYTES };
      const { edits } = await receiveJson(request, bodyLimits, editRequestSchema, 'invalid_edit');
      const result = await store.results.edit(key, edits, expectedVersions(request));
      return tagged(reply, result).send(result);
    },
  );

  app.post(
    `/${noun}s/:id/result/undo`,
    {
      config: { tokens: true },
      schema: {
        operationId: `undo${kind}Edits`,
        summary: "Take back a result's last edits",
        tags,
        params,
        querystring: undoQuerySchema,
        headers: conditionHeaders,
        response: { 200: resultSchema },
      },
    },
    async (request, reply) => {
      const key = await editable(request, request.params.id);
      const result = await store.results.undo(key, request.query.steps, expectedVersions(request));
      return tagged(reply, result).send(result);
    },
  );

  app.get(
    `/${noun}s/:id/result/edits`,
    {
      config: { tokens: true },
      schema: {
        operationId: `list${kind}Edits`,
        summary: "List a result's edits",
        tags,
        params,
        response: { 200: z.object({ steps: z.array(editStepSchema) }).describe('Oldest first.') },
      },
    },
    async (request, reply) => {
      const { steps, result } = await store.results.history(await editable(request, request.params.id));
      return tagged(reply, result).send({ steps });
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

function tagged<Reply extends Pick<FastifyReply, 'header'>>(reply: Reply, result: Result): Reply {
  reply.header('etag', `"${versionOf(result)}"`);
  return reply;
}

/** The versions in If-Match, or undefined if any will do. A proxy that compresses marks our tags as weak. */
function expectedVersions({ headers: { 'if-match': tags } }: FastifyRequest): string[] | undefined {
  if (tags === undefined || tags.trim() === '*') return undefined;
  return tags.split(',').map((tag) => tag.trim().replace(/^(W\/)?"|"$/g, ''));
}

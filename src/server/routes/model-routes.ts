import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { MODEL_EXTENSION } from '../../models/model-file.js';
import { parseFields } from '../../protocol/fields.js';
import { modelIdSchema, modelInfoSchema } from '../../protocol/models.js';
import { modelFile } from '../../store/model-files.js';
import { contentResponse } from '../http/problems.js';
import type { App, Services } from '../http/route-types.js';
import { receiveBytes } from '../http/uploads.js';

const MAX_MODEL_BYTES = 32_000_000;

const tags = ['models'];
const params = z.object({ id: modelIdSchema.describe("The model's id.") });

export function addModelRoutes(app: App, { store: { models }, runner, limits }: Services): void {
  app.get(
    '/models',
    {
      schema: {
        operationId: 'listModels',
        summary: 'List the built-in models and your own',
        tags,
        response: { 200: z.object({ models: z.array(modelInfoSchema) }).describe('Built-in models come first.') },
      },
    },
    async ({ owner }) => ({ models: await models.list(owner) }),
  );

  app.get(
    '/models/:id',
    {
      schema: { operationId: 'getModel', summary: "A model's card", tags, params, response: { 200: modelInfoSchema } },
    },
    async ({ owner, params: { id } }) => (await models.info(owner, id)) ?? notFound(id),
  );

  app.get(
    '/models/:id/file',
    {
      schema: {
        operationId: 'downloadModel',
        summary: "A model's file",
        tags,
        params,
        response: { 200: contentResponse('application/octet-stream', z.unknown(), 'The file.') },
      },
    },
    async ({ owner, params: { id } }, reply) => {
      const { bytes } = (await models.file(owner, id)) ?? notFound(id);
      reply.header('content-disposition', `attachment; filename="${id}${MODEL_EXTENSION}"`);
      return reply.type('application/octet-stream').send(Buffer.from(bytes));
    },
  );

  app.put(
    '/models/:id',
    {
      config: { upload: 'A file made by `whospoke train`.' },
      schema: {
        operationId: 'importModel',
        summary: 'Import a model, or replace one of yours',
        tags,
        params,
        response: { 200: modelInfoSchema, 201: modelInfoSchema },
      },
    },
    async (request, reply) => {
      const { bytes, fields } = await receiveBytes(request, { ...limits, maxBytes: MAX_MODEL_BYTES });
      parseFields(z.strictObject({}), fields);
      const file = modelFile(request.params.id, bytes);
      const { owner } = request;
      const { info, isNew } = await models.put(owner, file, await runner.run('inspectModel', file, { owner }));
      return reply.code(isNew ? 201 : 200).send(info);
    },
  );

  app.delete(
    '/models/:id',
    {
      schema: {
        operationId: 'deleteModel',
        summary: 'Delete one of your models',
        description: 'Sessions, jobs and groups that are using it keep it for as long as they need it.',
        tags,
        params,
        response: { 204: z.undefined().describe('Deleted.') },
      },
    },
    async ({ owner, params: { id } }, reply) =>
      (await models.remove(owner, id)) ? reply.code(204).send() : notFound(id),
  );
}

function notFound(id: string): never {
  throw new WhospokeError('not_found', `There is no model ${id}. GET /models lists them.`);
}

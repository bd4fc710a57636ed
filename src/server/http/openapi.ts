import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { createJsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { jobSchema } from '../../protocol/jobs.js';
import { clientMessageSchema, serverMessageSchema } from '../../protocol/messages.js';
import { modelInfoSchema } from '../../protocol/models.js';
import { resultSchema, segmentSchema } from '../../protocol/result.js';
import { sessionInfoSchema } from '../../protocol/sessions.js';
import { version } from '../../version.js';
import { problemResponse, problemSchema } from './problems.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Describes the file of a route that reads its body with `receiveUpload`. */
    upload?: string;
  }
}

const components = {
  ClientMessage: clientMessageSchema,
  ServerMessage: serverMessageSchema,
  Segment: segmentSchema,
  Result: resultSchema,
  Job: jobSchema,
  Session: sessionInfoSchema,
  Model: modelInfoSchema,
  Problem: problemSchema,
};

/** Makes `app.swagger()` describe the routes that are added after this. */
export async function addOpenApi(app: FastifyInstance): Promise<void> {
  const registry = z.registry<{ id?: string }>();
  for (const [id, schema] of Object.entries(components)) registry.add(schema, { id });
  // As input, objects stay open to further fields, which is how a client should read them.
  const { schemas } = z.toJSONSchema(registry, { io: 'input', uri: (id) => `#/components/schemas/${id}` });
  const bare = Object.entries(schemas).map(([id, { $schema, $id, ...schema }]) => [id, schema]);
  const toJsonSchemas = createJsonSchemaTransform({ schemaRegistry: registry });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'whospoke', description: 'Says who spoke when.', version, license: { name: 'MIT' } },
      components: {
        schemas: Object.fromEntries(bare),
        securitySchemes: {
          key: { type: 'http', scheme: 'bearer', description: 'A key or a token, if the server has keys.' },
        },
      },
      security: [{ key: [] }, {}],
    },
    transform(route) {
      const { access, upload } = route.route.config ?? {};
      const refusal = access === 'public' ? {} : { default: problemResponse('Refused, or failed.') };
      const response = { ...(route.schema?.response as object), ...refusal };
      const { schema, url } = toJsonSchemas({ ...route, schema: { ...route.schema, response } });
      const added: FastifySchema = {};
      if (access === 'public') added.security = [];
      if (upload) added.body = uploadBody(upload);
      const query = route.schema?.querystring;
      if (query instanceof z.ZodObject) {
        // zod gives the default of a field that is read from text only on its output side, where it is never missing.
        added.querystring = { ...z.toJSONSchema(query), required: z.toJSONSchema(query, { io: 'input' }).required };
      }
      return { schema: { ...schema, ...added }, url };
    },
  });
}

function uploadBody(description: string): object {
  const file = { type: 'string', format: 'binary', minLength: 1, description };
  const form = { type: 'object', properties: { file }, required: ['file'] };
  return { content: { 'multipart/form-data': { schema: form }, 'application/octet-stream': { schema: file } } };
}

import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { z } from 'zod';
import { version } from '../../version.js';
import { type Document, forGenerators } from '../openapi/for-generators.js';
import { withJsonSchemas } from '../openapi/json-schema.js';
import { namedSchemas } from '../openapi/names.js';
import { describeWebhooks } from '../openapi/webhooks.js';
import { problemResponse } from './problems.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Describes the file of a route that reads its body with `receiveUpload`. */
    upload?: string;
    /** The schema of a body that the route reads as JSON. */
    json?: z.ZodType;
  }
}

const description =
  'Says who spoke when. Send only the options that you choose: the server fills in the defaults of the method that ' +
  '`mode` and `preset` select, and refuses an option of another method. `GET /defaults` gives the defaults that the ' +
  "server's operator chose.";

/** Makes `app.swagger()` describe the routes that are added after this. */
export async function addOpenApi(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'whospoke', description, version, license: { name: 'MIT', identifier: 'MIT' } },
      components: {
        schemas: withJsonSchemas<object>(namedSchemas) as Record<string, object>,
        securitySchemes: {
          key: { type: 'http', scheme: 'bearer', description: 'A key or a token, if the server has keys.' },
        },
      },
      security: [{ key: [] }, {}],
      webhooks: describeWebhooks(),
    },
    transform(route) {
      const { access, upload, json } = route.route.config ?? {};
      const refusal = access === 'public' ? {} : { default: problemResponse('Refused, or failed.') };
      const response = { ...(route.schema?.response as object), ...refusal };
      const added: FastifySchema = {};
      if (access === 'public') added.security = [];
      const query = route.schema?.querystring;
      const takesUrl = query instanceof z.ZodObject && 'url' in query.shape;
      const content = {
        ...(upload && uploadContent(upload, !takesUrl)),
        ...(json && { 'application/json': { schema: json } }),
      };
      if (upload || json) added.body = { content };
      return { schema: withJsonSchemas({ ...route.schema, response, ...added }), url: route.url };
    },
    transformObject: (made) => forGenerators(Reflect.get(made, 'openapiObject') as Document) as object,
  });
}

function uploadContent(description: string, isRequired: boolean): object {
  const file = { type: 'string', format: 'binary', minLength: 1, description };
  const form = { type: 'object', properties: { file }, ...(isRequired && { required: ['file'] }) };
  return { 'multipart/form-data': { schema: form }, 'application/octet-stream': { schema: file } };
}

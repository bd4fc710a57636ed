import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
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
      const { access, upload } = route.route.config ?? {};
      const refusal = access === 'public' ? {} : { default: problemResponse('Refused, or failed.') };
      const response = { ...(route.schema?.response as object), ...refusal };
      const added: FastifySchema = {};
      if (access === 'public') added.security = [];
      if (upload) added.body = uploadBody(upload);
      return { schema: withJsonSchemas({ ...route.schema, response, ...added }), url: route.url };
    },
    transformObject: (made) => forGenerators(Reflect.get(made, 'openapiObject') as Document) as object,
  });
}

function uploadBody(description: string): object {
  const file = { type: 'string', format: 'binary', minLength: 1, description };
  const form = { type: 'object', properties: { file }, required: ['file'] };
  return { content: { 'multipart/form-data': { schema: form }, 'application/octet-stream': { schema: file } } };
}

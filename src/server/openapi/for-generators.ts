import { Components, pascalCase } from './components.js';
import type { JsonSchema } from './json-schema.js';

type Content = Record<string, { schema: JsonSchema }>;

interface RequestBody {
  required: boolean;
  description?: string;
  content: Content;
}

interface Operation {
  operationId: string;
  parameters?: { schema: JsonSchema }[];
  requestBody?: RequestBody;
  responses: Record<string, { description: string; content?: Content }>;
}

export interface Document {
  components: { schemas: Record<string, JsonSchema> };
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, Record<string, Operation>>;
}

const FORM_TYPE = 'multipart/form-data';
const JSON_TYPE = 'application/json';
const BYTES_TYPE = 'application/octet-stream';
/** The media types that generated clients can read. */
const READABLE_TYPE = /^text\/|[/+]json$/;
/** What @fastify/swagger writes for a response whose schema has no description. */
const UNDESCRIBED = 'Default Response';
/** These have the same body as a 200, whose description would not tell them apart. */
const STATUS_SENTENCES: Record<string, string> = { 201: 'Created.', 202: 'Accepted, and may not be finished yet.' };

/** A copy of the document from which generators make clients that work, with classes that people can name. */
export function forGenerators(original: Document): Document {
  // Through text, so that no part is shared: YAML would write it as an alias.
  const document: Document = JSON.parse(JSON.stringify(original));
  const components = new Components(document.components.schemas);
  const operations = Object.values({ ...document.paths, ...document.webhooks }).flatMap((path) => Object.values(path));
  for (const { operationId, parameters = [], requestBody, responses } of operations) {
    const name = pascalCase(operationId);
    for (const parameter of parameters) parameter.schema = withoutUnion(parameter.schema);
    if (requestBody) adjustBody(requestBody, name, components);
    for (const [status, response] of Object.entries(responses)) {
      for (const media of Object.values(response.content ?? {})) {
        media.schema = components.refer(media.schema, `${name}Response`);
        if (response.description === UNDESCRIBED)
          response.description = components.schemas[nameOf(media.schema)]?.description ?? UNDESCRIBED;
      }
      if (status in STATUS_SENTENCES) response.description = `${STATUS_SENTENCES[status]} ${response.description}`;
      response.content &&= asFileUnlessReadable(response.content);
    }
  }
  document.components.schemas = components.schemas;
  return document;
}

/** A generator makes a class of a union, and cannot put that in a query. There a list may have one item, and all is text. */
function withoutUnion(schema: JsonSchema): JsonSchema {
  return schema.anyOf ? (schema.anyOf.find(({ type }) => type === 'array') ?? { type: 'string' }) : schema;
}

function nameOf({ $ref = '' }: JsonSchema): string {
  return $ref.slice($ref.lastIndexOf('/') + 1);
}

function adjustBody(body: RequestBody, name: string, components: Components): void {
  const { [FORM_TYPE]: form, [JSON_TYPE]: json } = body.content;
  // @fastify/swagger requires every body.
  if (form) body.required = Boolean(form.schema.required);
  if (form) form.schema = components.refer(form.schema, `${name}Form`);
  if (json) json.schema = components.refer(json.schema, `${name}Request`);
  if (form && json) {
    // OpenAPI Generator's clients prefer JSON wherever it is listed, and would then leave out the form's file.
    delete body.content[JSON_TYPE];
    body.description = `In place of a file, the body may be a \`${nameOf(json.schema)}\` as JSON.`;
  }
}

/**
 * A generated client reads every answer as the first media type that is listed, and so would parse RTTM as JSON. Where
 * the type depends on the request, or is one that it cannot read, it is told first to expect a file.
 */
function asFileUnlessReadable(content: Content): Content {
  const types = Object.keys(content);
  if (types.length === 1 && READABLE_TYPE.test(types[0])) return content;
  const { [BYTES_TYPE]: _, ...others } = content;
  return { [BYTES_TYPE]: { schema: { type: 'string', format: 'binary' } }, ...others };
}

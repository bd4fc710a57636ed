import { Components, pascalCase } from './components.js';
import type { JsonSchema } from './json-schema.js';

type Content = Record<string, { schema: JsonSchema }>;

interface Operation {
  operationId: string;
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface Document {
  components: { schemas: Record<string, JsonSchema> };
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, Record<string, Operation>>;
}

const BYTES_TYPE = 'application/octet-stream';
/** The media types that generated clients can read. */
const READABLE_TYPE = /^text\/|[/+]json$/;
/** These have the same body as a 200, whose description would not tell them apart. */
const STATUS_SENTENCES: Record<string, string> = { 201: 'Created.', 202: 'Accepted, and may not be finished yet.' };

/** A copy of the document from which generators make clients that work, with classes that people can name. */
export function forGenerators(original: Document): Document {
  // Through text, so that no part is shared: YAML would write it as an alias.
  const document: Document = JSON.parse(JSON.stringify(original));
  const components = new Components(document.components.schemas);
  const operations = Object.values({ ...document.paths, ...document.webhooks }).flatMap((path) => Object.values(path));
  for (const { operationId, requestBody, responses } of operations) {
    const name = pascalCase(operationId);
    for (const [type, media] of Object.entries(requestBody?.content ?? {}))
      media.schema = components.refer(media.schema, name + (type.endsWith('form-data') ? 'Form' : 'Request'));
    for (const [status, response] of Object.entries(responses)) {
      if (status in STATUS_SENTENCES) response.description = `${STATUS_SENTENCES[status]} ${response.description}`;
      for (const media of Object.values(response.content ?? {}))
        media.schema = components.refer(media.schema, `${name}Response`);
      response.content &&= asFileUnlessReadable(response.content);
    }
  }
  document.components.schemas = components.schemas;
  return document;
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

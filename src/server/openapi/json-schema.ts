import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/**
 * A schema as the document gives it. It is taken as input even for a response, so that objects stay open to further
 * fields, which is how a client should read them.
 */
export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema, ...json } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override: adjust });
  return json;
}

function adjust({ zodSchema, jsonSchema: json }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod;
  // That is how @fastify/swagger knows a response without a body.
  if (def.type === 'undefined') json.type = 'null';
  if (def.type === 'default') {
    // Generated clients and Swagger UI send every `default` as if the user had chosen it. Ours depend on the method, on
    // other options and on the server's settings, so they are told in words and left to the server.
    const sentence = `The default is \`${def.defaultValue}\`.`;
    if (!json.description?.endsWith(sentence)) json.description = `${json.description ?? ''} ${sentence}`.trim();
    delete json.default;
  }
  // Clients check patterns themselves: without its flags one refuses good values, and a parsed date is no longer text.
  const checks = (def.checks ?? []).map((check) => (check as z.core.$ZodCheckRegex)._zod.def);
  if (json.format || checks.some(({ pattern }) => pattern?.flags)) delete json.pattern;
  if (json.properties && Object.keys(json.properties).length === 0) delete json.properties;
  // zod bounds every integer by what JavaScript can hold.
  if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
}

/** A copy of plain data, such as a route's schema, with each zod schema in it converted. */
export function withJsonSchemas<Data>(data: Data): Data {
  if (data instanceof z.ZodType) return jsonSchemaOf(data) as Data;
  if (Array.isArray(data)) return data.map(withJsonSchemas) as Data;
  if (!(data instanceof Object)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, withJsonSchemas(value)])) as Data;
}

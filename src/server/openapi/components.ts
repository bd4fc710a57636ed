import type { JsonSchema } from './json-schema.js';

/**
 * Moves objects, and unions of objects, into the document's components, since a generator makes up a name such as
 * `ServerMessageOneOf4SpeakersInner` for one that stands inline. Schemas of the same shape share one name.
 */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};
  readonly #namesByShape = new Map<string, string>();

  constructor(named: Record<string, JsonSchema>) {
    for (const [name, schema] of Object.entries(named)) this.#reserve(name, schema);
    for (const name of Object.keys(named)) this.#finish(name);
  }

  /**
   * The schema with references in place of its objects. One that has no name yet gets `name`, or `owner` before that if
   * it is taken. If that is taken too it stays inline, and a test asks for it to be listed in `namedSchemas`.
   */
  refer(schema: JsonSchema, name: string, owner = ''): JsonSchema {
    if (!isClass(schema)) return this.#referInside(schema, name, owner);
    let known = this.#namesByShape.get(shapeOf(schema));
    if (!known) {
      known = [name, owner + name].find((candidate) => !(candidate in this.schemas));
      if (!known) return schema;
      this.#reserve(known, schema);
      this.#finish(known);
    }
    const $ref = `#/components/schemas/${known}`;
    const { description } = schema;
    return description && description !== this.schemas[known].description ? { $ref, description } : { $ref };
  }

  #reserve(name: string, schema: JsonSchema): void {
    this.#namesByShape.set(shapeOf(schema), name);
    this.schemas[name] = schema;
  }

  #finish(name: string): void {
    this.schemas[name] = this.#referInside(this.schemas[name], name, name);
  }

  /** A field `words` holds `Word`s, and the `merge` among `Edit`s is a `MergeEdit`. */
  #referInside(schema: JsonSchema, name: string, owner: string): JsonSchema {
    const { properties, items, anyOf, oneOf } = schema as Parts;
    const copy = { ...schema };
    if (properties) copy.properties = mapValues(properties, (field, key) => this.refer(field, pascalCase(key), name));
    if (items) copy.items = this.refer(items, name.replace(/s$/, ''), owner);
    if (anyOf) copy.anyOf = anyOf.map((member) => this.refer(member, name, owner));
    if (oneOf) {
      const tag = Object.keys(oneOf[0].properties ?? {}).find((key) => oneOf.every((member) => tagOf(member, key)));
      const tags = oneOf.map((member) => (tag && tagOf(member, tag)) ?? '');
      // `ServerMessage` has a `ReadyMessage`, and a `ServerAckMessage`, since the client's `ack` is `AckMessage`.
      const [, prefix, noun] = /^(.*)([A-Z].*)$/.exec(name) ?? ['', '', name];
      const members = oneOf.map((member, i) => this.refer(member, pascalCase(tags[i]) + noun, prefix));
      const mapping = Object.fromEntries(members.map(({ $ref }, i) => [tags[i], $ref]));
      Object.assign(copy, { oneOf: members }, tag && { discriminator: { propertyName: tag, mapping } });
    }
    return copy;
  }
}

interface Parts {
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
}

function isClass({ properties = {}, anyOf, oneOf }: JsonSchema): boolean {
  return Object.keys(properties).length > 0 || (oneOf ?? anyOf ?? []).filter(isClass).length > 1;
}

/** What two uses of one schema have in common: they may be described differently, and order their keywords so too. */
function shapeOf({ description, ...schema }: JsonSchema): string {
  return JSON.stringify(Object.entries(schema).sort(([a], [b]) => a.localeCompare(b)));
}

function tagOf(member: JsonSchema, key: string): string | undefined {
  const values = (member as Parts).properties?.[key]?.enum;
  return values?.length === 1 ? String(values[0]) : undefined;
}

export function pascalCase(words: string): string {
  return words.replace(/(?:^|[^a-z\d]+)([a-z\d])/gi, (_, first: string) => first.toUpperCase());
}

function mapValues<From, To>(object: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}

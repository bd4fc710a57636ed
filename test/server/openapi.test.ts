import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { streamQuerySchema } from '../../src/protocol/messages.js';
import { addOpenApi } from '../../src/server/http/openapi.js';
import { Components } from '../../src/server/openapi/components.js';
import { jsonSchemaOf } from '../../src/server/openapi/json-schema.js';
import { inChromium, openPage } from '../support/browser.js';
import { samplePath } from '../support/sample.js';
import { startService } from '../support/service.js';

const readDocument = async () => (await startService()).app.swagger();

/** The path of each object within `value` that passes `isWanted`. */
function pathsOf(value, isWanted, path = '') {
  if (!(value instanceof Object)) return [];
  const inner = Object.entries(value).flatMap(([key, part]) => pathsOf(part, isWanted, `${path}/${key}`));
  return isWanted(value, path) ? [path, ...inner] : inner;
}

const isUnnamed = ({ properties, oneOf }, path) => (properties || oneOf) && !/^\/components\/schemas\/\w+$/.test(path);

test('every object has a name (if not: list it in namedSchemas), and every reference leads to one', async () => {
  const document = await readDocument();
  const { schemas } = document.components;
  expect(pathsOf(document, isUnnamed)).toEqual([]);
  expect(pathsOf(document, (part) => part.in === 'query' && part.schema.anyOf)).toEqual([]);
  expect(pathsOf(document, ({ $ref }) => $ref && !schemas[$ref.replace('#/components/schemas/', '')])).toEqual([]);
  expect(Object.keys(schemas).filter((name) => !/^[A-Z][A-Za-z]+$/.test(name))).toEqual([]);
  expect(schemas.ResultMessage.properties.speakers.items).toEqual({ $ref: '#/components/schemas/Speaker' });
  expect(schemas.ClientMessage.discriminator.mapping.gap).toBe('#/components/schemas/GapMessage');
  expect(schemas.ServerMessage.discriminator.mapping.ack).toBe('#/components/schemas/ServerAckMessage');
});

test('every response is described, and generated clients can tell what to send and what they get', async () => {
  const { paths, webhooks } = await readDocument();
  expect(Object.keys(webhooks)).toEqual(['job', 'session']);
  for (const { operationId, summary, requestBody, responses } of Object.values({ ...paths, ...webhooks }).flatMap(
    Object.values,
  )) {
    expect(summary, operationId).toBeTruthy();
    expect(Object.keys(responses).join(), operationId).toMatch(/\b(101|2..)\b/);
    for (const [status, { description, content = {} }] of Object.entries(responses)) {
      // @fastify/swagger writes "Default Response" for a schema without `describe`.
      expect(description, `${operationId} ${status}`).toMatch(/^(?!.*Default Response).+/);
      const [first, ...others] = Object.keys(content);
      if (others.length > 0) expect(first, operationId).toBe('application/octet-stream');
    }
    const types = Object.keys(requestBody?.content ?? {});
    // OpenAPI Generator's Python client would send the form's file as JSON, that is, not at all.
    if (types.includes('multipart/form-data')) expect(types, operationId).not.toContain('application/json');
  }
});

test('a default is told in words, since clients would send it to a method that refuses it', async () => {
  const document = await readDocument();
  expect(pathsOf(document, (part, path) => 'default' in part && !path.endsWith('/responses'))).toEqual([]);
  const { parameters } = document.paths['/stream'].get;
  expect(parameters.map(({ name }) => name)).toEqual(Object.keys(streamQuerySchema.shape));
  expect(parameters.filter(({ required, description }) => required || !description)).toEqual([]);
  expect(parameters[0]).toMatchObject({
    schema: { type: 'integer' },
    description: 'Samples per second. The default is `16000`.',
  });
});

test('a pattern is left out where a client would refuse a good value by it', () => {
  const schemas = [z.string().regex(/^[a-z]+$/i), z.iso.datetime(), z.string().regex(/^[a-z]+$/)];
  expect(schemas.map((schema) => jsonSchemaOf(schema).pattern)).toEqual([undefined, undefined, '^[a-z]+$']);
});

test('a route may take JSON, JSON in place of a file, or a url in place of a file', async () => {
  const app = Fastify().setValidatorCompiler(() => () => true);
  await addOpenApi(app);
  const json = z.object({ job: z.string() });
  const querystring = z.object({ url: z.union([z.url(), z.array(z.url())]).optional() });
  const add = (operationId, config, schema) =>
    app.post(
      `/${operationId}`,
      { config: { access: 'public', ...config }, schema: { operationId, ...schema } },
      () => '',
    );
  add('rerun', { json });
  add('enrol', { json, upload: 'A voice.' });
  add('submit', { upload: 'A call.' }, { querystring });
  await app.ready();
  const [rerun, enrol, submit] = Object.values(app.swagger().paths).map(({ post }) => post);
  expect(rerun.requestBody.content).toEqual({
    'application/json': { schema: { $ref: '#/components/schemas/RerunRequest' } },
  });
  expect(Object.keys(enrol.requestBody.content)).toEqual(['multipart/form-data', 'application/octet-stream']);
  expect(enrol.requestBody).toMatchObject({ required: true, description: expect.stringContaining('`RerunRequest`') });
  expect([submit.requestBody.required, submit.parameters[0].schema.type]).toEqual([false, 'array']);
});

test('an object that is not listed is named after its place, and stays inline if those names are taken', () => {
  const components = new Components({ Word: jsonSchemaOf(z.object({ text: z.string() })) });
  const edit = z.discriminatedUnion('op', [z.object({ op: z.enum(['name']) }), z.object({ op: z.enum(['merge']) })]);
  const body = jsonSchemaOf(z.object({ edits: z.array(edit), words: z.array(z.object({ at: z.number() })) }));
  expect(components.refer(body, 'Change')).toEqual({ $ref: '#/components/schemas/Change' });
  expect(Object.keys(components.schemas)).toEqual(['Word', 'Change', 'Edit', 'NameEdit', 'MergeEdit', 'ChangeWord']);
  const other = jsonSchemaOf(z.object({ other: z.string() }));
  expect(pathsOf(components.refer(other, 'Word', 'Change'), isUnnamed)).toEqual(['']);
});

inChromium('/docs', () => {
  test('creates a job from a file, with nothing else filled in', async () => {
    const { url } = await startService();
    const page = await openPage(`${url}/docs`);
    await page.getByText('Diarize a recording', { exact: true }).click();
    await page.getByRole('button', { name: 'Try it out' }).click();
    await page.locator('input[type=file]').first().setInputFiles(samplePath);
    const [response] = await Promise.all([
      page.waitForResponse((answer) => answer.request().method() === 'POST'),
      page.getByRole('button', { name: 'Execute' }).click(),
    ]);
    expect([response.url(), response.status()]).toEqual([`${url}/jobs`, 202]);
  });
});

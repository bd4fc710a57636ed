import { z } from 'zod';
import {
  enrolledSpeakerSchema,
  enrolmentSchema,
  groupFilterSchema,
  groupPageSchema,
  nameSchema,
  renameSchema,
  voiceSourceSchema,
} from '../../protocol/speakers.js';
import { noSuchSpeaker } from '../../store/groups.js';
import { receiveJson } from '../http/json-body.js';
import type { App, Services } from '../http/route-types.js';
import { enrol, enrolQuery, MAX_JSON_BYTES } from './enrolment.js';

const tags = ['speakers'];
const groupParams = z.object({ group: nameSchema.describe("The group's name.") });
const speakerParams = groupParams.extend({ name: nameSchema.describe('What results will call the speaker.') });
const voiceBody = { upload: 'A recording in which that person speaks most.', json: voiceSourceSchema };
const enrolHeaders = z.looseObject({
  'if-none-match': z
    .literal('*', { error: 'must be *' })
    .optional()
    .describe('With *, a name that is in use gets 412, and keeps its voiceprint.'),
});

export function addSpeakerRoutes(app: App, services: Services): void {
  const { store, limits } = services;

  app.put(
    '/groups/:group/speakers/:name',
    {
      config: voiceBody,
      schema: {
        operationId: 'enrolSpeaker',
        summary: 'Enrol a speaker, or replace their voiceprint',
        tags,
        params: speakerParams,
        querystring: enrolQuery,
        headers: enrolHeaders,
        response: { 200: enrolmentSchema, 201: enrolmentSchema },
      },
    },
    async (request, reply) => {
      const mode = request.headers['if-none-match'] ? 'create' : 'replace';
      const { speaker, isNew } = await enrol(services, request, reply.raw, { ...request.params, mode });
      return reply.code(isNew ? 201 : 200).send(speaker);
    },
  );

  app.post(
    '/groups/:group/speakers/:name',
    {
      config: voiceBody,
      schema: {
        operationId: 'addSpeech',
        summary: "Add more speech to a speaker's voiceprint",
        tags,
        params: speakerParams,
        querystring: enrolQuery,
        response: { 200: enrolmentSchema },
      },
    },
    async (request, reply) => (await enrol(services, request, reply.raw, { ...request.params, mode: 'add' })).speaker,
  );

  app.patch(
    '/groups/:group/speakers/:name',
    {
      config: { json: renameSchema },
      schema: {
        operationId: 'renameSpeaker',
        summary: 'Rename a speaker',
        tags,
        params: speakerParams,
        response: { 200: enrolledSpeakerSchema },
      },
    },
    async (request) => {
      const { owner, params } = request;
      const { name } = await receiveJson(request, { ...limits, maxBytes: MAX_JSON_BYTES }, renameSchema);
      return store.groups.rename({ owner, group: params.group }, params.name, name);
    },
  );

  app.get(
    '/groups',
    {
      schema: {
        operationId: 'listGroups',
        summary: 'List your groups',
        tags,
        querystring: groupFilterSchema,
        response: { 200: groupPageSchema },
      },
    },
    ({ owner, query }) => store.groups.page(owner, query),
  );

  app.get(
    '/groups/:group/speakers',
    {
      schema: {
        operationId: 'listSpeakers',
        summary: "List a group's speakers",
        tags,
        params: groupParams,
        response: { 200: z.object({ speakers: z.array(enrolledSpeakerSchema) }).describe('In order of name.') },
      },
    },
    async ({ owner, params: { group } }) => ({ speakers: await store.groups.list({ owner, group }) }),
  );

  app.delete(
    '/groups/:group/speakers/:name',
    {
      schema: {
        operationId: 'eraseSpeaker',
        summary: "Erase a speaker's voiceprint, and their name from stored results",
        tags,
        params: speakerParams,
        response: { 204: z.undefined().describe('Erased.') },
      },
    },
    async ({ owner, params: { group, name } }, reply) => {
      if (await store.groups.erase({ owner, group }, name)) return reply.code(204).send();
      throw noSuchSpeaker({ owner, group }, name);
    },
  );
}

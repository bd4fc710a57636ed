import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { withUpload } from '../../jobs/upload-file.js';
import type { Resources, Voiceprint } from '../../models/resources.js';
import { choiceField, parseFields } from '../../protocol/fields.js';
import { modelIdSchema } from '../../protocol/models.js';
import { enrolledSpeakerSchema, nameSchema } from '../../protocol/speakers.js';
import type { Group } from '../../store/groups.js';
import { asRecording } from '../http/recording-check.js';
import type { App, Services } from '../http/route-types.js';
import { receiveUpload } from '../http/uploads.js';

/** The request waits for the work, and a voiceprint gains little after a few minutes of speech. */
const MAX_ENROLMENT_BYTES = 200_000_000;

const tags = ['speakers'];
const groupParams = z.object({ group: nameSchema.describe("The group's name.") });
const speakerParams = groupParams.extend({ name: nameSchema.describe('What results will call the speaker.') });
const enrolQuery = z.strictObject({
  model: modelIdSchema.optional().describe('The model to pin a new group to, if not the built-in one.'),
  preset: choiceField(['tuned', 'accurate'])
    .optional()
    .describe('accurate enrols for both presets, which is the default if the server already has its models.'),
});

export function addSpeakerRoutes(app: App, { store, resolver, networks, runner, limits }: Services): void {
  /** A voiceprint for both presets where that is wanted, or else where it can be had without a download. */
  async function widestVoiceprint(
    { model, known }: Group,
    preset: string | undefined,
    voiceprintBy: (resources: Resources) => Promise<Voiceprint>,
  ): Promise<Voiceprint> {
    if (preset === 'tuned') return voiceprintBy({ model });
    const isWanted =
      (preset ?? resolver.operator.preset) === 'accurate' || known.some(({ voiceprint }) => voiceprint.own);
    const networkFiles = await (isWanted ? networks.filesSoon() : networks.filesAtHand());
    if (!networkFiles?.speaker) return voiceprintBy({ model });
    return voiceprintBy({ model, networkFiles }).catch((error: unknown) => {
      // The large model needs more speech, which must not stop someone who never asked for it.
      if (isWanted || !(error instanceof WhospokeError && error.code === 'too_little_speech')) throw error;
      return voiceprintBy({ model });
    });
  }

  app.put(
    '/groups/:group/speakers/:name',
    {
      config: { upload: 'A recording in which that person speaks most.' },
      schema: {
        operationId: 'enrolSpeaker',
        summary: 'Enrol a speaker, or replace their voiceprint',
        tags,
        params: speakerParams,
        querystring: enrolQuery,
        response: { 200: enrolledSpeakerSchema, 201: enrolledSpeakerSchema },
      },
    },
    async (request, reply) => {
      const { group, name } = request.params;
      const key = { owner: request.owner, group };
      const id = randomUUID();
      const gone = new AbortController();
      reply.raw.on('close', () => gone.abort(new WhospokeError('invalid_request', 'The client has gone.')));
      const maxBytes = Math.min(limits.maxBytes, MAX_ENROLMENT_BYTES);
      async function enrol() {
        const save = (bytes: AsyncIterable<Buffer>) => store.audio.put(id, asRecording(bytes));
        const { fields } = await receiveUpload(request, { ...limits, maxBytes }, save);
        const query = parseFields(enrolQuery, fields);
        const held = await resolver.group(key, query.model);
        const newer = await store.groups.newerModel(key);
        return withUpload(store.audio, id, async (path) => {
          const voiceprintBy = (resources: Resources) =>
            runner.run('voiceprint', { path, resources }, { owner: key.owner, signal: gone.signal });
          const voiceprint = await widestVoiceprint(held, query.preset, voiceprintBy);
          const next = newer && { sha256: newer.sha256, voiceprint: await voiceprintBy({ model: newer }) };
          return store.groups.enrol(key, { name, voiceprint }, held.model, next);
        });
      }
      const { speaker, isNew } = await enrol().finally(() => store.audio.remove(id));
      return reply.code(isNew ? 201 : 200).send(speaker);
    },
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
        summary: "Erase a speaker's voiceprint",
        tags,
        params: speakerParams,
        response: { 204: z.undefined().describe('Erased.') },
      },
    },
    async ({ owner, params: { group, name } }, reply) => {
      if (await store.groups.erase({ owner, group }, name)) return reply.code(204).send();
      throw new WhospokeError('not_found', `Group ${group} has no speaker ${name}.`);
    },
  );
}

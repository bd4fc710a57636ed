import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { withUpload } from '../../jobs/upload-file.js';
import type { ModelFile, Resources, Voiceprint } from '../../models/resources.js';
import { assertEnoughSpeech, ownOf } from '../../models/voiceprints.js';
import { choiceField, parseFields } from '../../protocol/fields.js';
import { modelIdSchema } from '../../protocol/models.js';
import { voiceSourceSchema } from '../../protocol/speakers.js';
import type { Enrolling, Group } from '../../store/groups.js';
import type { GroupKey } from '../../store/result-names.js';
import type { ResultKey } from '../../store/result-tables.js';
import { jsonOrSave, parseJson } from '../http/json-body.js';
import { asRecording } from '../http/recording-check.js';
import type { Services } from '../http/route-types.js';
import { receiveUpload } from '../http/uploads.js';

/** The request waits for the work, and a voiceprint gains little after a few minutes of speech. */
const MAX_ENROLMENT_BYTES = 200_000_000;
export const MAX_JSON_BYTES = 4096;

export const enrolQuery = z.strictObject({
  model: modelIdSchema.optional().describe('The model to pin a new group to, if not the built-in one.'),
  preset: choiceField(['tuned', 'accurate'])
    .optional()
    .describe('For a recording. accurate adds the large speaker model, as does any server that already has it.'),
});

/** What an enrolment asks for, beside the voice. */
interface Wish extends z.output<typeof enrolQuery> {
  key: GroupKey;
  signal: AbortSignal;
}

interface Voice extends Pick<Enrolling, 'next' | 'source'> {
  voiceprint: Voiceprint;
  /** The file that made it. */
  model: ModelFile;
}

/** Stores the voice that a request's body gives, which is a recording or names one of a result's speakers. */
export async function enrol(
  services: Services,
  request: FastifyRequest,
  response: ServerResponse,
  { group, name, mode }: { group: string; name: string; mode: Enrolling['mode'] },
) {
  const { store, limits } = services;
  const key = { owner: request.owner, group };
  const id = randomUUID();
  const gone = new AbortController();
  response.on('close', () => gone.abort(new WhospokeError('invalid_request', 'The client has gone.')));
  const maxBytes = Math.min(limits.maxBytes, MAX_ENROLMENT_BYTES);
  let json: Buffer | undefined;
  try {
    const { fields } = await receiveUpload(request, { ...limits, maxBytes }, async (body) => {
      const save = (bytes: AsyncIterable<Buffer>) => store.audio.put(id, asRecording(bytes));
      if (request.isMultipart()) await save(body);
      else json = await jsonOrSave(body, MAX_JSON_BYTES, save);
    });
    const wish = { ...parseFields(enrolQuery, fields), key, signal: gone.signal };
    const { voiceprint, model, ...rest } = json
      ? await keptVoice(services, wish, parseJson(json, voiceSourceSchema))
      : await recordedVoice(services, wish, id);
    if (mode !== 'add') assertEnoughSpeech(ownOf(voiceprint).seconds);
    return await store.groups.enrol(key, { name, voiceprint }, model, { ...rest, mode });
  } finally {
    if (!json) await store.audio.remove(id);
  }
}

async function recordedVoice(services: Services, { key, signal, ...query }: Wish, audioId: string): Promise<Voice> {
  const { store, resolver, runner } = services;
  const held = await resolver.group(key, query.model);
  const newer = await store.groups.newerModel(key);
  return withUpload(store.audio, audioId, async (path) => {
    const voiceprintBy = (resources: Resources) =>
      runner.run('voiceprint', { path, resources }, { owner: key.owner, signal });
    const voiceprint = await widestVoiceprint(services, held, query.preset, voiceprintBy);
    const next = newer && { sha256: newer.sha256, voiceprint: await voiceprintBy({ model: newer }) };
    return { voiceprint, model: held.model, next };
  });
}

/** A voiceprint by the large speaker model too where that is wanted, or else where it can be had without a download. */
async function widestVoiceprint(
  { resolver, networks }: Services,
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
    if (preset || !(error instanceof WhospokeError && error.code === 'too_little_speech')) throw error;
    return voiceprintBy({ model });
  });
}

async function keptVoice(
  { store, resolver, runner, jobs, sessions }: Services,
  { key, signal, ...query }: Wish,
  { job, session, speaker }: z.output<typeof voiceSourceSchema>,
): Promise<Voice> {
  const { owner } = key;
  if (query.preset) {
    const message = 'Option preset applies only to a recording. A kept voiceprint is that of the preset that made it.';
    throw new WhospokeError('invalid_option', message);
  }
  const source: ResultKey = job ? { kind: 'job', id: job } : { kind: 'session', id: String(session) };
  if (session) await sessions.directory.assertStored({ owner }, session);
  const { result } = job ? await jobs.get(owner, job) : await sessions.directory.get({ owner }, source.id);
  if (!result) throw new WhospokeError('no_result', `That ${source.kind} has no result to enrol from.`);
  const voiceprint = await store.results.voiceprint(source, speaker);
  // A new group is pinned to the model that the result came from.
  const maker = await store.models.file(owner, result.produced_by.model ?? '');
  const { model } = await resolver.group(key, query.model, query.model ? undefined : maker);
  const own = ownOf(voiceprint);
  const madeIt = async (file: ModelFile) => own.model === (await runner.run('embeddingId', file, { owner, signal }));
  if (!(await madeIt(model))) {
    const message = `Group ${key.group} knows voices by other weights than those that made this ${source.kind}'s voiceprints. Run it with group=${key.group}, or enrol from a recording.`;
    throw new WhospokeError('group_model', message);
  }
  const newer = await store.groups.newerModel(key);
  const next = newer && (await madeIt(newer)) ? { sha256: newer.sha256, voiceprint: own } : undefined;
  return { voiceprint, model, next, source };
}

import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import type { KnownSpeaker, ModelFile, Voiceprint } from '../models/resources.js';
import { parseFields } from '../protocol/fields.js';
import { MODEL_KINDS } from '../protocol/options.js';
import { type EnrolledSpeaker, nameSchema } from '../protocol/speakers.js';
import { dropUnusedModelFiles, keepModelFile, MODEL_FILES, readModelFile } from './model-files.js';
import type { Models } from './models.js';
import type { Database, Tables } from './tables.js';
import { inSnapshot, inTurn } from './transactions.js';

const MAX_IN_GROUP = 1000;
const MAX_OF_OWNER = 100_000;
const DESCRIBED = [
  'name',
  'seconds',
  'model_id',
  'model_sha256',
  'next_sha256',
  'speaker_model',
  'enrolled_at',
] as const;

export interface GroupKey {
  owner: string;
  group: string;
}

/** A voiceprint of the same recording by the newer file of a group's model. */
export interface NewerVoiceprint {
  sha256: string;
  voiceprint: Voiceprint;
}

export interface Group {
  model: ModelFile;
  known: KnownSpeaker[];
}

/**
 * Known speakers. A group is the voiceprints that bear its name, and all of them come from one model file. A speaker may
 * also have one by a large speaker model.
 */
export class Groups {
  constructor(
    private readonly db: Database,
    private readonly models: Models,
  ) {}

  async list(key: GroupKey): Promise<EnrolledSpeaker[]> {
    const rows = await members(this.db, key).select(DESCRIBED).orderBy('name').execute();
    const newer = await this.newerModel(key);
    return rows.map((row) => describe(row, newer));
  }

  /** The file that the id of a group's model stands for now, if that is not the group's and can make voiceprints. */
  async newerModel(key: GroupKey): Promise<ModelFile | undefined> {
    const pin = await members(this.db, key).select(['model_id', 'model_sha256']).limit(1).executeTakeFirst();
    const info = pin && (await this.models.info(key.owner, pin.model_id));
    return info && MODEL_KINDS[info.kind].voiceprints && info.sha256 !== pin?.model_sha256
      ? this.models.file(key.owner, info.id)
      : undefined;
  }

  /** A group's voiceprints and the model that made them; undefined if it has none. */
  open(key: GroupKey): Promise<Group | undefined> {
    return inSnapshot(this.db, async (db) => {
      const rows = await members(db, key).selectAll().orderBy('name').execute();
      if (rows.length === 0) return undefined;
      const known = rows.map((row) => ({ name: row.name, voiceprint: voiceprintOf(row) }));
      return { known, model: await readModelFile(db, rows[0].model_id, rows[0].model_sha256) };
    });
  }

  /** Stores a voiceprint that was made with `model`, in place of all with that name. */
  async enrol(
    key: GroupKey,
    { name, voiceprint }: KnownSpeaker,
    model: ModelFile,
    next?: NewerVoiceprint,
  ): Promise<{ speaker: EnrolledSpeaker; isNew: boolean }> {
    const newer = await this.newerModel(key);
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const held = await members(db, key).select(['name', 'model_id', 'model_sha256']).execute();
      const [pin = { model_id: model.id, model_sha256: model.sha256 }] = held;
      if (pin.model_sha256 !== model.sha256) throw pinnedElsewhere(key.group, pin.model_id);
      const isNew = !held.some((row) => row.name === name);
      if (isNew) await assertRoom(db, key, held.length);
      await keepModelFile(db, model);
      const large = voiceprint.own && voiceprint;
      const own = voiceprint.own ?? voiceprint;
      const content = {
        direction: bytesOf(own.direction),
        seconds: own.seconds,
        speaker_model: large?.model ?? null,
        speaker_direction: large ? bytesOf(large.direction) : null,
        speaker_seconds: large?.seconds ?? null,
        enrolled_at: Date.now(),
        next_sha256: next?.sha256 ?? null,
        next_direction: next ? bytesOf(next.voiceprint.direction) : null,
        next_seconds: next?.voiceprint.seconds ?? null,
      };
      const row = {
        owner: key.owner,
        group_name: key.group,
        name,
        model_id: pin.model_id,
        model_sha256: model.sha256,
        ...content,
      };
      await db
        .insertInto('voiceprints')
        .values(row)
        .onConflict((conflict) => conflict.columns(['owner', 'group_name', 'name']).doUpdateSet(content))
        .execute();
      if (newer) await moveIfReady(db, key, newer);
      const stored = await members(db, key).select(DESCRIBED).where('name', '=', name).executeTakeFirstOrThrow();
      return { speaker: describe(stored, newer), isNew };
    });
  }

  /** Whether there was such a speaker. */
  async erase(key: GroupKey, name: string): Promise<boolean> {
    const newer = await this.newerModel(key);
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const { numDeletedRows } = await db
        .deleteFrom('voiceprints')
        .where((eb) => eb.and({ owner: key.owner, group_name: key.group, name }))
        .executeTakeFirst();
      if (newer) await moveIfReady(db, key, newer);
      await dropUnusedModelFiles(db);
      return numDeletedRows > 0;
    });
  }
}

/** The group that the option names, spelled as the routes spell it. */
export function groupKey(owner: string, group: string): GroupKey {
  return { owner, ...parseFields(z.object({ group: nameSchema }), { group }) };
}

export function pinnedElsewhere(group: string, modelId: string): WhospokeError {
  const message = `Group ${group} is pinned to the model ${modelId} that made its voiceprints, and works with no other.`;
  return new WhospokeError('group_model', message);
}

function members(db: Database, { owner, group }: GroupKey) {
  return db.selectFrom('voiceprints').where('owner', '=', owner).where('group_name', '=', group);
}

/** Moves a group to `newer` all at once, if every speaker has a voiceprint by it. */
async function moveIfReady(db: Database, key: GroupKey, newer: ModelFile): Promise<void> {
  const rows = await members(db, key).select('next_sha256').execute();
  if (rows.length === 0 || rows.some(({ next_sha256 }) => next_sha256 !== newer.sha256)) return;
  await keepModelFile(db, newer);
  await db
    .updateTable('voiceprints')
    .where((eb) => eb.and({ owner: key.owner, group_name: key.group }))
    .set(({ ref }) => ({
      model_sha256: newer.sha256,
      direction: ref('next_direction').$notNull(),
      seconds: ref('next_seconds').$notNull(),
      next_sha256: null,
      next_direction: null,
      next_seconds: null,
    }))
    .execute();
  await dropUnusedModelFiles(db);
}

function voiceprintOf(row: Tables['voiceprints']): Voiceprint {
  const floatsOf = (bytes: Uint8Array) => new Float32Array(new Uint8Array(bytes).buffer);
  const own = { direction: floatsOf(row.direction), seconds: row.seconds };
  const { speaker_model: model, speaker_direction: direction, speaker_seconds: seconds } = row;
  return model && direction && seconds !== null ? { direction: floatsOf(direction), seconds, model, own } : own;
}

function bytesOf(direction: Float32Array): Uint8Array {
  return new Uint8Array(direction.slice().buffer);
}

async function assertRoom(db: Database, { owner }: GroupKey, inGroup: number): Promise<void> {
  const { owned } = await db
    .selectFrom('voiceprints')
    .select(db.fn.countAll().as('owned'))
    .where('owner', '=', owner)
    .executeTakeFirstOrThrow();
  if (inGroup < MAX_IN_GROUP && Number(owned) < MAX_OF_OWNER) return;
  const message = `A group may hold ${MAX_IN_GROUP} speakers, and all your groups ${MAX_OF_OWNER}. Erase one first.`;
  throw new WhospokeError('limit_reached', message);
}

function describe(row: Pick<Tables['voiceprints'], (typeof DESCRIBED)[number]>, newer?: ModelFile): EnrolledSpeaker {
  const isCurrent = !newer || newer.sha256 === row.model_sha256;
  return {
    name: row.name,
    seconds: Math.round(10 * row.seconds) / 10,
    model: row.model_id,
    model_sha256: row.model_sha256,
    model_status: isCurrent ? 'current' : row.next_sha256 === newer.sha256 ? 'ready' : 'outdated',
    speaker_model: row.speaker_model,
    enrolled_at: new Date(row.enrolled_at).toISOString(),
  };
}

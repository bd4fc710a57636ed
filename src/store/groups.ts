import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import type { KnownSpeaker, ModelFile } from '../models/resources.js';
import { areAlike, combine } from '../models/voiceprints.js';
import { parseFields } from '../protocol/fields.js';
import { MODEL_KINDS } from '../protocol/options.js';
import {
  type EnrolledSpeaker,
  type Enrolment,
  type GroupFilter,
  type GroupPage,
  nameSchema,
} from '../protocol/speakers.js';
import { dropUnusedModelFiles, keepModelFile, MODEL_FILES, readModelFile } from './model-files.js';
import type { Models } from './models.js';
import { erasePerson, type GroupKey, noteNames, renamePerson } from './result-names.js';
import type { ResultKey } from './result-tables.js';
import type { Database, Tables } from './tables.js';
import { inSnapshot, inTurn, takeTurn } from './transactions.js';
import { contentOf, joinedNext, type NewerVoiceprint, voiceprintOf } from './voiceprint-rows.js';

const MAX_IN_GROUP = 1000;
const MAX_OF_OWNER = 100_000;
const MAX_WARNINGS = 5;
const DESCRIBED = [
  'name',
  'seconds',
  'model_id',
  'model_sha256',
  'next_sha256',
  'speaker_model',
  'enrolled_at',
] as const;

export interface Enrolling {
  /** `create` refuses a name that is in use, and `add` joins the speech to what the person has. */
  mode?: 'replace' | 'create' | 'add';
  next?: NewerVoiceprint;
  /** The result that the voiceprint was kept with. It loses the name when the person is erased. */
  source?: ResultKey;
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

  /** An owner's groups, in order of name. */
  async page(owner: string, { limit, cursor = '' }: GroupFilter): Promise<GroupPage> {
    const rows = await this.db
      .selectFrom('voiceprints')
      .select(({ fn }) => ['group_name as name', fn.countAll().as('speakers'), fn.min('model_id').as('model')])
      .where('owner', '=', owner)
      .where('group_name', '>', cursor)
      .groupBy('group_name')
      .orderBy('group_name')
      .limit(limit + 1)
      .execute();
    const groups = rows.slice(0, limit).map((row) => ({ ...row, speakers: Number(row.speakers) }));
    return { groups, next_cursor: rows.length > limit ? groups[limit - 1].name : null };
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

  /** Stores a voiceprint that was made with `model`, by default in place of the one with that name. */
  async enrol(
    key: GroupKey,
    { name, voiceprint }: KnownSpeaker,
    model: ModelFile,
    { mode = 'replace', next, source }: Enrolling = {},
  ): Promise<{ speaker: Enrolment; isNew: boolean }> {
    const newer = await this.newerModel(key);
    return this.db.transaction().execute(async (db) => {
      // Before the turn on the files, which is the order in which a job's end takes the two.
      if (source) await noteNames(db, source, key, [name]);
      await takeTurn(db, MODEL_FILES);
      const held = await members(db, key).selectAll().orderBy('name').execute();
      const before = held.find((row) => row.name === name);
      if (before && mode === 'create') throw alreadyEnrolled('already_enrolled', key, name);
      if (!before && mode === 'add') throw noSuchSpeaker(key, name);
      const [pin = { model_id: model.id, model_sha256: model.sha256 }] = held;
      if (pin.model_sha256 !== model.sha256) throw pinnedElsewhere(key.group, pin.model_id);
      if (!before) await assertRoom(db, key, held.length);
      await keepModelFile(db, model);
      const extended = mode === 'add' ? before : undefined;
      const whole = extended ? combine([voiceprintOf(extended), voiceprint]) : voiceprint;
      const content = contentOf(whole, extended ? joinedNext(extended, next) : next);
      const place = { owner: key.owner, group_name: key.group, name };
      await db
        .insertInto('voiceprints')
        .values({ ...place, model_id: pin.model_id, model_sha256: model.sha256, ...content })
        .onConflict((conflict) => conflict.columns(['owner', 'group_name', 'name']).doUpdateSet(content))
        .execute();
      if (newer) await moveIfReady(db, key, newer);
      const alike = held.filter((row) => row !== before && areAlike(whole, voiceprintOf(row)));
      const warnings = alike.slice(0, MAX_WARNINGS).map((other) => similarVoice(name, other.name));
      if (extended && !areAlike(voiceprint, voiceprintOf(extended))) warnings.push(differentVoice(name));
      const speaker = await described(db, key, name, newer);
      return { speaker: warnings.length > 0 ? { ...speaker, warnings } : speaker, isNew: !before };
    });
  }

  async rename(key: GroupKey, name: string, newName: string): Promise<EnrolledSpeaker> {
    const newer = await this.newerModel(key);
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const held = await members(db, key).select('name').where('name', 'in', [name, newName]).execute();
      if (!held.some((row) => row.name === name)) throw noSuchSpeaker(key, name);
      if (held.length > 1) throw alreadyEnrolled('name_taken', key, newName);
      await db
        .updateTable('voiceprints')
        .set({ name: newName })
        .where((eb) => eb.and({ owner: key.owner, group_name: key.group, name }))
        .execute();
      await renamePerson(db, key, name, newName);
      return described(db, key, newName, newer);
    });
  }

  /** Erases a person's voiceprint, and then their name from the stored results. It says whether there was either. */
  async erase(key: GroupKey, name: string): Promise<boolean> {
    const newer = await this.newerModel(key);
    const wasEnrolled = await inTurn(this.db, MODEL_FILES, async (db) => {
      const { numDeletedRows } = await db
        .deleteFrom('voiceprints')
        .where((eb) => eb.and({ owner: key.owner, group_name: key.group, name }))
        .executeTakeFirst();
      if (newer) await moveIfReady(db, key, newer);
      await dropUnusedModelFiles(db);
      return numDeletedRows > 0;
    });
    return (await erasePerson(this.db, key, name)) || wasEnrolled;
  }
}

export function noSuchSpeaker({ group }: GroupKey, name: string): WhospokeError {
  return new WhospokeError('not_found', `Group ${group} has no speaker ${name}.`);
}

function alreadyEnrolled(code: 'already_enrolled' | 'name_taken', { group }: GroupKey, name: string): WhospokeError {
  return new WhospokeError(code, `Group ${group} already has a speaker ${name}.`);
}

function similarVoice(name: string, speaker: string) {
  const message = `${name} sounds much like ${speaker}, so a result may name neither. If they are one person, erase one of the two.`;
  return { code: 'similar_voice', message, speaker };
}

function differentVoice(speaker: string) {
  const message = `The added speech sounds unlike the rest of ${speaker}'s. If it is someone else's, enrol ${speaker} afresh.`;
  return { code: 'different_voice', message, speaker };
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

async function described(db: Database, key: GroupKey, name: string, newer?: ModelFile): Promise<EnrolledSpeaker> {
  return describe(await members(db, key).select(DESCRIBED).where('name', '=', name).executeTakeFirstOrThrow(), newer);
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

import { z } from 'zod';
import type { KnownSpeaker } from '../diarizers/diarizer.js';
import { WhospokeError } from '../errors.js';
import { parseFields } from '../protocol/fields.js';
import { type EnrolledSpeaker, nameSchema } from '../protocol/speakers.js';
import type { ModelFile, Resources } from '../workers/resources.js';
import { dropUnusedModelFiles, keepModelFile, MODEL_FILES, readModelFile } from './model-files.js';
import type { Database } from './tables.js';
import { inSnapshot, inTurn } from './transactions.js';

const MAX_IN_GROUP = 1000;
const MAX_OF_OWNER = 100_000;

export interface GroupKey {
  owner: string;
  group: string;
}

/** Known speakers. A group is the voiceprints that bear its name, and all of them come from one model file. */
export class Groups {
  constructor(private readonly db: Database) {}

  async list(key: GroupKey): Promise<EnrolledSpeaker[]> {
    const rows = await members(this.db, key)
      .select(['name', 'seconds', 'model_id', 'enrolled_at'])
      .orderBy('name')
      .execute();
    return rows.map(describe);
  }

  /** A group's voiceprints and the model that made them; undefined if it has none. */
  open(key: GroupKey): Promise<Required<Resources> | undefined> {
    return inSnapshot(this.db, async (db) => {
      const rows = await members(db, key).selectAll().orderBy('name').execute();
      if (rows.length === 0) return undefined;
      const known = rows.map(({ name, direction, seconds }) => ({
        name,
        voiceprint: { direction: new Float32Array(new Uint8Array(direction).buffer), seconds },
      }));
      return { known, model: await readModelFile(db, rows[0].model_id, rows[0].model_sha256) };
    });
  }

  /** Stores a voiceprint that `model` made, in place of any with that name. */
  enrol(
    key: GroupKey,
    { name, voiceprint }: KnownSpeaker,
    model: ModelFile,
  ): Promise<{ speaker: EnrolledSpeaker; isNew: boolean }> {
    const { direction, seconds } = voiceprint;
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const held = await members(db, key).select(['name', 'model_id', 'model_sha256']).execute();
      const [pin = { model_id: model.id, model_sha256: model.sha256 }] = held;
      if (pin.model_sha256 !== model.sha256) throw pinnedElsewhere(key.group, pin.model_id);
      const isNew = !held.some((row) => row.name === name);
      if (isNew) await assertRoom(db, key, held.length);
      await keepModelFile(db, model);
      const content = { direction: new Uint8Array(direction.slice().buffer), seconds, enrolled_at: Date.now() };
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
      return { speaker: describe(row), isNew };
    });
  }

  /** Whether there was such a speaker. */
  erase({ owner, group }: GroupKey, name: string): Promise<boolean> {
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const { numDeletedRows } = await db
        .deleteFrom('voiceprints')
        .where((eb) => eb.and({ owner, group_name: group, name }))
        .executeTakeFirst();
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

function describe(row: { name: string; seconds: number; model_id: string; enrolled_at: number }): EnrolledSpeaker {
  const seconds = Math.round(10 * row.seconds) / 10;
  return { name: row.name, seconds, model: row.model_id, enrolled_at: new Date(row.enrolled_at).toISOString() };
}

// The index from a group's people to the stored results that name them, by which erasing one touches no other result.
import type { Speaker } from '../protocol/result.js';
import { nameSchema } from '../protocol/speakers.js';
import { holdResult, RESULT_TABLES, type ResultKey, readHistory, replayed, writeHistory } from './result-tables.js';
import type { Database, Tables } from './tables.js';
import { isPostgres } from './transactions.js';

export interface GroupKey {
  owner: string;
  group: string;
}

/** A result or a checkpoint. */
interface Labels {
  speakers: Speaker[];
}

/** The group that a job's or session's options name, spelled as the routes spell it. */
export function groupOf(options: Record<string, unknown>): string | undefined {
  return nameSchema.safeParse(options.group).data;
}

export function namesIn({ speakers }: Labels): string[] {
  return [...new Set(speakers.flatMap(({ name }) => name ?? []))];
}

/** Notes that a result holds these names, unless it has gone meanwhile. */
export async function noteNames(db: Database, key: ResultKey, { owner, group }: GroupKey, names: string[]) {
  if (names.length === 0 || (await holdResult(db, key)) === undefined) return;
  const { column } = RESULT_TABLES[key.kind];
  const noted = await db
    .selectFrom('result_names')
    .select(['person', 'name'])
    .where(column, '=', key.id)
    .where('group_name', '=', group)
    .execute();
  const rows = [...new Set(names)]
    .filter((name) => !noted.some((row) => row.name === name && row.person === name))
    .map((name) => ({ owner, group_name: group, person: name, name, [column]: key.id }));
  if (rows.length > 0) await db.insertInto('result_names').values(rows).execute();
}

/**
 * Gives a diarizer's result or checkpoint as it may be stored, and notes its names. Someone may have been erased while
 * the diarizer ran, so it loses the names that the group no longer has, unless the request itself has `given` them.
 */
export async function admitNames(
  db: Database,
  key: ResultKey,
  { owner, options, given = [] }: { owner: string; options: Record<string, unknown>; given?: string[] },
  json: string,
): Promise<string> {
  const group = groupOf(options);
  if (!group) return json;
  const labels: Labels = JSON.parse(json);
  const names = namesIn(labels);
  if (names.length === 0) return json;
  const query = db
    .selectFrom('voiceprints')
    .select('name')
    .where((eb) => eb.and({ owner, group_name: group }))
    .where('name', 'in', names);
  // Whoever erases one of them waits for this transaction, and so finds its notes.
  const members = await (isPostgres(db) ? query.forKeyShare() : query).execute();
  const allowed = [...members.map(({ name }) => name), ...[options.channel_names].flat(), ...given];
  const admitted = without(
    labels,
    names.filter((name) => !allowed.includes(name)),
  );
  await noteNames(db, key, { owner, group }, namesIn(admitted));
  return JSON.stringify(admitted);
}

/** The results keep the name that they have, and lose it when the person is erased under the new one. */
export async function renamePerson(db: Database, key: GroupKey, person: string, newName: string): Promise<void> {
  await db
    .updateTable('result_names')
    .set({ person: newName })
    .where((eb) => eb.and(notesOf(key, person)))
    .execute();
}

/**
 * Takes a person's name out of the stored results, and says whether any had it. Each result has a transaction of its
 * own, so that other queries go on, and a later call finishes what an interrupted one began.
 */
export async function erasePerson(store: Database, group: GroupKey, person: string): Promise<boolean> {
  const notes = store.selectFrom('result_names').where((eb) => eb.and(notesOf(group, person)));
  const results = await notes.select(['job_id', 'session_id']).distinct().execute();
  for (const { job_id, session_id } of results) {
    const key: ResultKey = job_id ? { kind: 'job', id: job_id } : { kind: 'session', id: String(session_id) };
    await store.transaction().execute(async (db) => {
      await holdResult(db, key);
      const erased = await db
        .deleteFrom('result_names')
        .where((eb) => eb.and({ [RESULT_TABLES[key.kind].column]: key.id, group_name: group.group, person }))
        .returning('name')
        .execute();
      const names = erased.map(({ name }) => name);
      await eraseFromHistory(db, key, names);
      if (session_id) await eraseFromCheckpoints(db, session_id, names);
    });
  }
  return results.length > 0;
}

function notesOf({ owner, group }: GroupKey, person: string): Partial<Tables['result_names']> {
  return { owner, group_name: group, person };
}

async function eraseFromHistory(db: Database, key: ResultKey, names: string[]): Promise<void> {
  const history = await readHistory(db, key);
  if (!history) return;
  const steps = history.steps.map((step) => ({
    ...step,
    edits: step.edits.map((edit) =>
      edit.op === 'name' && edit.name && names.includes(edit.name) ? { ...edit, name: null } : edit,
    ),
  }));
  await writeHistory(db, key, replayed(without(history.original, names), steps));
}

async function eraseFromCheckpoints(db: Database, session_id: string, names: string[]): Promise<void> {
  const rows = await db.selectFrom('session_checkpoints').selectAll().where('session_id', '=', session_id).execute();
  for (const { serial, checkpoint_json } of rows) {
    const checkpoint: Labels = JSON.parse(checkpoint_json);
    if (!namesIn(checkpoint).some((name) => names.includes(name))) continue;
    await db
      .updateTable('session_checkpoints')
      .set({ checkpoint_json: JSON.stringify(without(checkpoint, names)) })
      .where((eb) => eb.and({ session_id, serial }))
      .execute();
  }
}

function without<Named extends Labels>(labels: Named, names: string[]): Named {
  const speakers = labels.speakers.map((speaker) => {
    const { name, ...nameless } = speaker;
    return name && names.includes(name) ? nameless : speaker;
  });
  return { ...labels, speakers };
}

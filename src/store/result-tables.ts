import type { EditStep } from '../protocol/edits.js';
import type { Result } from '../protocol/result.js';
import { applyFurtherEdits, type Edit } from '../timeline/edits.js';
import type { Database } from './tables.js';
import { isPostgres } from './transactions.js';

/** Where each kind of result is stored. */
export const RESULT_TABLES = {
  job: { parent: 'jobs', table: 'results', column: 'job_id' },
  session: { parent: 'sessions', table: 'session_results', column: 'session_id' },
} as const;

export interface ResultKey {
  kind: keyof typeof RESULT_TABLES;
  id: string;
}

/** A result with all that is needed to take its edits back. */
export interface History {
  original: Result;
  steps: EditStep[];
  /** The original with the steps made. */
  result: Result;
}

/**
 * Returns the owner of the job or session, and keeps all others from changing it or its result until the transaction
 * ends.
 */
export async function holdResult(db: Database, { kind, id }: ResultKey): Promise<string | undefined> {
  const query = db.selectFrom(RESULT_TABLES[kind].parent).select('owner').where('id', '=', id);
  return (await (isPostgres(db) ? query.forUpdate() : query).executeTakeFirst())?.owner;
}

export function resultRow(db: Database, { kind, id }: ResultKey) {
  const { table, column } = RESULT_TABLES[kind];
  return db.selectFrom(table).where(column, '=', id);
}

export async function readHistory(db: Database, key: ResultKey): Promise<History | undefined> {
  const row = await resultRow(db, key).select(['result_json', 'original_json', 'steps_json']).executeTakeFirst();
  if (!row) return undefined;
  const result = JSON.parse(row.result_json);
  const original = row.original_json ? JSON.parse(row.original_json) : result;
  return { original, steps: JSON.parse(row.steps_json ?? '[]'), result };
}

export async function writeHistory(db: Database, { kind, id }: ResultKey, history: History): Promise<void> {
  const { table, column } = RESULT_TABLES[kind];
  const isEdited = history.steps.length > 0;
  await db
    .updateTable(table)
    .set({
      result_json: JSON.stringify(history.result),
      original_json: isEdited ? JSON.stringify(history.original) : null,
      steps_json: isEdited ? JSON.stringify(history.steps) : null,
    })
    .where(column, '=', id)
    .execute();
}

/** The history that these steps make, with a further one if it is given. */
export function replayed(original: Result, steps: EditStep[], further?: EditStep): History {
  const result = applyFurtherEdits(original, editsOf(steps), further?.edits ?? []);
  return { original, steps: further ? [...steps, further] : steps, result };
}

export function editsOf(steps: EditStep[]): Edit[] {
  return steps.flatMap(({ edits }) => edits);
}

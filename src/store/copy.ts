import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { sql } from 'kysely';
import pMap from 'p-map';
import { UNFINISHED } from '../protocol/jobs.js';
import { isMissing } from './audio-store.js';
import { audioOf } from './job-audio.js';
import { keepModelFile, MODEL_FILES, readModelFile } from './model-files.js';
import { RESULT_TABLES, type ResultKey } from './result-tables.js';
import type { Store } from './store.js';
import { type Database, type JobRow, skip, type Tables } from './tables.js';
import { inTurn } from './transactions.js';

const ROWS_PER_PAGE = 200;
const UPLOADS_AT_ONCE = 4;

/** The columns that tell one thing from another. With its content among them, a thing that has changed is new. */
const IDENTITY = {
  webhook_secrets: ['owner', 'secret'],
  tokens: ['id'],
  models: ['owner', 'id', 'sha256'],
  voiceprints: ['owner', 'group_name', 'name', 'enrolled_at'],
  sessions: ['id'],
  jobs: ['id'],
} satisfies { [Table in keyof Tables]?: (keyof Tables[Table])[] };

type Copied = keyof typeof IDENTITY;

export interface CopyReport {
  /** What was new to the cluster. */
  counts: Record<Copied, number>;
  /** Where the cluster already had something else, and kept it. */
  conflicts: string[];
}

/**
 * Copies an embedded store into a cluster, which may be running. Each thing comes once and whole, so a copy that was
 * cut short goes on where it stopped, and one that is repeated brings back nothing that has been erased since.
 */
export async function copyStore(from: Store, to: Store): Promise<CopyReport> {
  const counts = { webhook_secrets: 0, tokens: 0, models: 0, voiceprints: 0, sessions: 0, jobs: 0 };
  const conflicts: string[] = [];

  /** `write` returns the rows that the cluster now has. `prepare` runs before it, and outside its transaction. */
  async function copy<Table extends Copied, Row = Tables[Table]>(
    table: Table,
    write: (db: Database, rows: Row[]) => Promise<Row[]>,
    prepare?: (row: Row) => Promise<void>,
  ): Promise<void> {
    const digestOf = (row: Row) => {
      const identity = IDENTITY[table].map((column) => Object(row)[column]);
      return createHash('sha256')
        .update(JSON.stringify([table, identity]))
        .digest('hex');
    };
    for await (const page of pages<Row>(from.db, table)) {
      const known = await to.db.selectFrom('copied').selectAll().where('digest', 'in', page.map(digestOf)).execute();
      const digests = new Set(known.map(({ digest }) => digest));
      const rows = page.filter((row) => !digests.has(digestOf(row)));
      if (rows.length === 0) continue;
      if (prepare) await pMap(rows, prepare, { concurrency: UPLOADS_AT_ONCE });
      counts[table] += await inTurn(to.db, MODEL_FILES, async (db) => {
        const written = (await write(db, rows)).map((row) => ({ digest: digestOf(row) }));
        if (written.length > 0) await db.insertInto('copied').values(written).execute();
        return written.length;
      });
    }
  }

  /** For what the cluster may have in another form. `write` returns the conflict, if there is one. */
  function oneByOne<Row>(write: (db: Database, row: Row) => Promise<string | undefined>) {
    return async (db: Database, rows: Row[]) => {
      const written: Row[] = [];
      for (const row of rows) {
        const conflict = await write(db, row);
        if (conflict) conflicts.push(conflict);
        else written.push(row);
      }
      return written;
    };
  }

  const keepModel = async (db: Database, sha256: string) => keepModelFile(db, await readModelFile(from.db, '', sha256));

  async function copyResults(db: Database, kind: ResultKey['kind'], ids: string[]): Promise<void> {
    const { table, column } = RESULT_TABLES[kind];
    for (const each of [table, 'result_names'] as const) {
      const rows = await from.db.selectFrom(each).selectAll().where(column, 'in', ids).execute();
      while (rows.length > 0) await db.insertInto(each).values(rows.splice(0, ROWS_PER_PAGE)).execute();
    }
  }

  // Secrets and speakers come before the jobs, which may start at once and need them.
  await copy(
    'webhook_secrets',
    oneByOne(async (db, row: Tables['webhook_secrets']) => {
      await db.insertInto('webhook_secrets').values(row).onConflict(skip).execute();
      const same = await db
        .selectFrom('webhook_secrets')
        .select('owner')
        .where((eb) => eb.and(row))
        .executeTakeFirst();
      return same
        ? undefined
        : `${row.owner} has another webhook secret in the cluster, which GET /webhook-secret gives.`;
    }),
  );
  await copy('tokens', async (db, rows) => {
    await db.insertInto('tokens').values(rows).execute();
    return rows;
  });
  await copy(
    'models',
    oneByOne(async (db, row: Tables['models']) => {
      const { owner, id } = row;
      const held = await db
        .selectFrom('models')
        .select('sha256')
        .where((eb) => eb.and({ owner, id }))
        .executeTakeFirst();
      if (held && held.sha256 !== row.sha256) return `${owner} has another model ${id} in the cluster.`;
      await keepModel(db, row.sha256);
      await db.insertInto('models').values(row).onConflict(skip).execute();
      return undefined;
    }),
  );
  await copy(
    'voiceprints',
    oneByOne(async (db, row: Tables['voiceprints']) => {
      const { owner, group_name, name } = row;
      const group = db.selectFrom('voiceprints').where((eb) => eb.and({ owner, group_name }));
      const pin = await group.select('model_sha256').limit(1).executeTakeFirst();
      const place = `${owner}'s group ${group_name} in the cluster`;
      if (pin && pin.model_sha256 !== row.model_sha256) return `${place} has another model than ${name}'s voiceprint.`;
      await keepModel(db, row.model_sha256);
      const added = await db.insertInto('voiceprints').values(row).onConflict(skip).returning('name').execute();
      return added.length > 0 ? undefined : `${place} has another voiceprint of ${name}.`;
    }),
  );
  await copy('sessions', async (db, rows) => {
    await db.insertInto('sessions').values(rows).execute();
    const ids = rows.map(({ id }) => id);
    await copyResults(db, 'session', ids);
    const checkpoints = from.db.selectFrom('session_checkpoints').selectAll().where('session_id', 'in', ids);
    for (const row of await checkpoints.execute()) await db.insertInto('session_checkpoints').values(row).execute();
    return rows;
  });
  await copy(
    'jobs',
    async (db, rows) => {
      for (const { model_sha256 } of rows) if (model_sha256) await keepModel(db, model_sha256);
      const waiting = rows.map(
        (row): JobRow => (row.status === 'running' ? { ...row, status: 'queued', progress: 0 } : row),
      );
      const added = await db.insertInto('jobs').values(waiting).onConflict(skip).returning('id').execute();
      for (const row of waiting.filter((row) => !added.some(({ id }) => id === row.id))) {
        await db
          .insertInto('jobs')
          .values({ ...row, idempotency_key: null })
          .execute();
        conflicts.push(`Job ${row.id} came without its Idempotency-Key, which another job in the cluster has.`);
      }
      const ids = rows.map(({ id }) => id);
      await copyResults(db, 'job', ids);
      return rows;
    },
    async (row) => {
      if (!UNFINISHED.includes(row.status)) return;
      for (const id of audioOf(row)) {
        const upload = async (path: string) => {
          // An earlier copy may have been cut short in this file.
          await to.audio.remove(id);
          await to.audio.put(id, createReadStream(path));
        };
        await from.audio.withFile(id, upload).catch((error: unknown) => {
          // A job without audio fails in the cluster, as it would have where it was.
          if (!isMissing(error)) throw error;
        });
      }
    },
  );
  // They have not counted these jobs.
  await to.db.deleteFrom('job_tallies').execute();
  return { counts, conflicts };
}

/** An SQLite table in the order of its writing. */
async function* pages<Row>(db: Database, table: Copied): AsyncGenerator<Row[]> {
  for (let after = 0; ; ) {
    const { rows } = await sql<Row & { place: number }>`
      select rowid as place, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${ROWS_PER_PAGE}
    `.execute(db);
    if (rows.length === 0) return;
    after = rows[rows.length - 1].place;
    yield rows.map(({ place: _, ...row }) => row as Row);
  }
}

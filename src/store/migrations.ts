import { type ColumnDataType, type ColumnDefinitionBuilder, type Kysely, type Migration, Migrator, sql } from 'kysely';
import { WhospokeError } from '../errors.js';
import { jobAudioMigration } from './job-audio-migration.js';
import { groupOf, namesIn } from './result-names.js';
import { RESULT_TABLES } from './result-tables.js';
import type { Database } from './tables.js';
import { isPostgres } from './transactions.js';

const RESULTS_PER_PAGE = 20;

const required = (column: ColumnDefinitionBuilder) => column.notNull();
const key = (column: ColumnDefinitionBuilder) => column.notNull().primaryKey();

/** In order of name. One that has been released is never edited. `binary` is the database's type for bytes. */
function migrations(binary: ColumnDataType): Record<string, Migration> {
  return {
    '001-jobs-models-voiceprints': {
      async up({ schema }) {
        await schema
          .createTable('model_files')
          .addColumn('sha256', 'text', key)
          .addColumn('bytes', binary, required)
          .execute();
        await schema
          .createTable('models')
          .addColumn('owner', 'text', required)
          .addColumn('id', 'text', required)
          .addColumn('sha256', 'text', (column) => column.notNull().references('model_files.sha256'))
          .addColumn('info_json', 'text', required)
          .addPrimaryKeyConstraint('models_key', ['owner', 'id'])
          .execute();
        await schema
          .createTable('voiceprints')
          .addColumn('owner', 'text', required)
          .addColumn('group_name', 'text', required)
          .addColumn('name', 'text', required)
          .addColumn('model_id', 'text', required)
          .addColumn('model_sha256', 'text', (column) => column.notNull().references('model_files.sha256'))
          .addColumn('direction', binary, required)
          .addColumn('seconds', 'double precision', required)
          .addColumn('enrolled_at', 'bigint', required)
          .addPrimaryKeyConstraint('voiceprints_key', ['owner', 'group_name', 'name'])
          .execute();
        await schema
          .createTable('jobs')
          .addColumn('id', 'text', key)
          .addColumn('owner', 'text', required)
          .addColumn('status', 'text', required)
          .addColumn('progress', 'double precision', required)
          .addColumn('crashes', 'integer', required)
          .addColumn('created_at', 'bigint', required)
          .addColumn('finished_at', 'bigint')
          .addColumn('expires_at', 'bigint')
          .addColumn('idempotency_key', 'text')
          .addColumn('fingerprint', 'text')
          .addColumn('model_sha256', 'text', (column) => column.references('model_files.sha256'))
          .addColumn('webhook_url', 'text')
          .addColumn('webhook_status', 'text')
          .addColumn('webhook_attempts', 'integer', required)
          .addColumn('webhook_due_at', 'bigint')
          .addColumn('webhook_error_json', 'text')
          .addColumn('external_id_json', 'text')
          .addColumn('filename_json', 'text')
          .addColumn('options_json', 'text', required)
          .addColumn('error_json', 'text')
          .addUniqueConstraint('jobs_idempotency', ['owner', 'idempotency_key'])
          .execute();
        await schema
          .createTable('results')
          .addColumn('job_id', 'text', (column) => key(column).references('jobs.id').onDelete('cascade'))
          .addColumn('result_json', 'text', required)
          .execute();
        await schema
          .createTable('webhook_secrets')
          .addColumn('owner', 'text', key)
          .addColumn('secret', 'text', required)
          .execute();
        for (const [table, ...columns] of [
          ['jobs', 'owner', 'created_at', 'id'],
          ['jobs', 'status', 'owner', 'created_at', 'id'],
          ['jobs', 'external_id_json', 'owner', 'created_at', 'id'],
          ['jobs', 'expires_at'],
          ['jobs', 'model_sha256'],
          ['voiceprints', 'model_sha256'],
        ]) {
          await schema.createIndex(`${table}_by_${columns[0]}`).on(table).columns(columns).execute();
        }
      },
    },
    '002-tokens': {
      async up({ schema }) {
        await schema
          .createTable('tokens')
          .addColumn('id', 'text', key)
          .addColumn('owner', 'text', required)
          .addColumn('seal', 'text', required)
          .addColumn('group_name', 'text')
          .addColumn('expires_at', 'bigint', required)
          .execute();
        await schema.createIndex('tokens_by_expires_at').on('tokens').column('expires_at').execute();
        await schema.alterTable('jobs').addColumn('token_id', 'text').execute();
        await schema
          .createIndex('jobs_by_token_id')
          .on('jobs')
          .columns(['token_id', 'owner', 'created_at', 'id'])
          .execute();
      },
    },
    '003-sessions': {
      async up({ schema }) {
        await schema
          .createTable('sessions')
          .addColumn('id', 'text', key)
          .addColumn('owner', 'text', required)
          .addColumn('token_id', 'text')
          .addColumn('status', 'text', required)
          .addColumn('created_at', 'bigint', required)
          .addColumn('expires_at', 'bigint', required)
          .addColumn('webhook_url', 'text')
          .addColumn('webhook_status', 'text')
          .addColumn('webhook_attempts', 'integer', required)
          .addColumn('webhook_due_at', 'bigint')
          .addColumn('webhook_error_json', 'text')
          .addColumn('external_id_json', 'text')
          .addColumn('info_json', 'text', required)
          .execute();
        await schema
          .createTable('session_results')
          .addColumn('session_id', 'text', (column) => key(column).references('sessions.id').onDelete('cascade'))
          .addColumn('result_json', 'text', required)
          .execute();
        for (const columns of [
          ['owner', 'created_at', 'id'],
          ['external_id_json', 'owner', 'created_at', 'id'],
          ['expires_at'],
        ]) {
          await schema.createIndex(`sessions_by_${columns[0]}`).on('sessions').columns(columns).execute();
        }
      },
    },
    '004-cluster': {
      async up(db) {
        const { schema } = db;
        if (isPostgres(db)) {
          // Byte order, as in SQLite: pages of sessions are merged in it, and lists must not vary with the locale.
          for (const [table, column] of [
            ['jobs', 'id'],
            ['results', 'job_id'],
            ['sessions', 'id'],
            ['session_results', 'session_id'],
            ['models', 'id'],
            ['voiceprints', 'name'],
          ]) {
            await sql`alter table ${sql.table(table)} alter ${sql.ref(column)} type text collate "C"`.execute(db);
          }
          await schema.createTable('cluster').addColumn('id', 'text', key).addColumn('marked_at', 'bigint').execute();
          await schema.createTable('copied').addColumn('digest', 'text', key).execute();
        }
        await schema
          .createTable('job_tallies')
          .addColumn('owner', 'text', key)
          .addColumn('most_unfinished', 'integer', required)
          .execute();
        for (const [name, table, ...columns] of [
          ['jobs_by_age', 'jobs', 'status', 'created_at'],
          ['jobs_by_webhook', 'jobs', 'webhook_status', 'webhook_due_at'],
          ['sessions_by_webhook', 'sessions', 'webhook_status', 'webhook_due_at'],
        ]) {
          await schema.createIndex(name).on(table).columns(columns).execute();
        }
      },
    },
    '005-turns-and-newer-voiceprints': {
      async up({ schema }) {
        for (const [table, column, type] of [
          ['jobs', 'turn', 'text'],
          ['jobs', 'setbacks_json', 'text'],
          ['voiceprints', 'next_sha256', 'text'],
          ['voiceprints', 'next_direction', binary],
          ['voiceprints', 'next_seconds', 'double precision'],
        ] as const) {
          await schema.alterTable(table).addColumn(column, type).execute();
        }
        await schema.createIndex('jobs_by_turn').on('jobs').column('turn').where('turn', 'is not', null).execute();
        await schema
          .createIndex('jobs_without_turn')
          .on('jobs')
          .columns(['owner', 'created_at', 'id'])
          .where(sql<boolean>`status = 'queued' and turn is null`)
          .execute();
      },
    },
    '006-session-checkpoints': {
      async up({ schema }) {
        await schema.alterTable('sessions').addColumn('noted_at', 'bigint').execute();
        await schema.createIndex('sessions_by_status').on('sessions').column('status').execute();
        await schema
          .createTable('session_checkpoints')
          .addColumn('session_id', 'text', (column) => column.notNull().references('sessions.id').onDelete('cascade'))
          .addColumn('serial', 'integer', required)
          .addColumn('checkpoint_json', 'text', required)
          .addPrimaryKeyConstraint('session_checkpoints_key', ['session_id', 'serial'])
          .execute();
        await schema.alterTable('tokens').addColumn('max_sessions', 'integer').execute();
      },
    },
    '007-speaker-model-voiceprints': {
      async up({ schema }) {
        for (const [column, type] of [
          ['speaker_model', 'text'],
          ['speaker_direction', binary],
          ['speaker_seconds', 'double precision'],
        ] as const) {
          await schema.alterTable('voiceprints').addColumn(column, type).execute();
        }
      },
    },
    '008-corrections': {
      async up(db) {
        const { schema } = db;
        for (const table of ['results', 'session_results']) {
          for (const column of ['original_json', 'steps_json', 'voiceprints_json'])
            await schema.alterTable(table).addColumn(column, 'text').execute();
        }
        if (isPostgres(db)) await sql`alter table voiceprints alter group_name type text collate "C"`.execute(db);
        const id = isPostgres(db) ? sql`text collate "C"` : 'text';
        await schema
          .createTable('result_names')
          .addColumn('owner', 'text', required)
          .addColumn('group_name', 'text', required)
          .addColumn('person', 'text', required)
          .addColumn('name', 'text', required)
          .addColumn('job_id', id, (column) => column.references('jobs.id').onDelete('cascade'))
          .addColumn('session_id', id, (column) => column.references('sessions.id').onDelete('cascade'))
          .execute();
        for (const columns of [
          ['person', 'owner', 'group_name'],
          ['job_id', 'group_name', 'person'],
          ['session_id', 'group_name', 'person'],
        ]) {
          await schema.createIndex(`result_names_by_${columns[0]}`).on('result_names').columns(columns).execute();
        }
        await noteStoredNames(db);
      },
    },
    '009-job-audio': jobAudioMigration,
  };
}

/** Fills `result_names` from the results that were made with a group. */
async function noteStoredNames(db: Database): Promise<void> {
  for (const { parent, table, column } of Object.values(RESULT_TABLES)) {
    for (let after: string | undefined = ''; after !== undefined; ) {
      const { rows: page }: { rows: { id: string; owner: string; result_json: string }[] } = await sql<never>`
        select id, owner, result_json from ${sql.table(table)} join ${sql.table(parent)} on id = ${sql.ref(column)}
        where ${sql.ref(column)} > ${after} and result_json like '%"group":%'
        order by ${sql.ref(column)} limit ${RESULTS_PER_PAGE}
      `.execute(db);
      const rows = page.flatMap(({ id, owner, result_json }) => {
        const result = JSON.parse(result_json);
        const group_name = groupOf(result.produced_by.options);
        return group_name
          ? namesIn(result).map((name) => ({ owner, group_name, person: name, name, [column]: id }))
          : [];
      });
      if (rows.length > 0) await db.insertInto('result_names').values(rows).execute();
      after = page.at(-1)?.id;
    }
  }
}

export async function migrate<Tables>(db: Kysely<Tables>, binary: ColumnDataType, schema?: string): Promise<void> {
  const provider = { getMigrations: async () => migrations(binary) };
  const { error } = await new Migrator({ db, provider, migrationTableSchema: schema }).migrateToLatest();
  if (error instanceof Error && /previously executed migration .* is missing/.test(error.message)) {
    throw new WhospokeError('newer_store', 'The data was written by a newer whospoke, which is needed to read it.');
  }
  if (error) throw error;
}

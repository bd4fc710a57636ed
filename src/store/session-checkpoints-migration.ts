import type { Migration } from 'kysely';

/** Lets a live session outlast its server, and gives each token a limit. */
export const sessionCheckpoints: Migration = {
  async up({ schema }) {
    await schema.alterTable('sessions').addColumn('noted_at', 'bigint').execute();
    await schema.createIndex('sessions_by_status').on('sessions').column('status').execute();
    await schema
      .createTable('session_checkpoints')
      .addColumn('session_id', 'text', (column) => column.notNull().references('sessions.id').onDelete('cascade'))
      .addColumn('serial', 'integer', (column) => column.notNull())
      .addColumn('checkpoint_json', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('session_checkpoints_key', ['session_id', 'serial'])
      .execute();
    await schema.alterTable('tokens').addColumn('max_sessions', 'integer').execute();
  },
};

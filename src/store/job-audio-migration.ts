import type { Migration } from 'kysely';

/** Lets a job have several files, and addresses to download them from. */
export const jobAudioMigration: Migration = {
  async up({ schema }) {
    for (const column of ['audio_json', 'download_json']) {
      await schema.alterTable('jobs').addColumn(column, 'text').execute();
    }
  },
};

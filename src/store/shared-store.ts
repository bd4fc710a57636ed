import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { Kysely, sql } from 'kysely';
import type pg from 'pg';
import { WhospokeError } from '../errors.js';
import { type AudioStore, isMissing } from './audio-store.js';
import { StoreUnavailable, unlessDiskFull } from './faults.js';
import { migrate } from './migrations.js';
import { OwnAudio } from './own-audio.js';
import { postgresDialect, SCHEMA } from './postgres.js';
import type { Database } from './tables.js';

/** A file beside the audio that names the cluster whose audio it is. */
const MARK = 'whospoke-cluster';

export function sharedDatabase(pool: pg.Pool): Database {
  return new Kysely({ dialect: postgresDialect(pool) });
}

/**
 * Brings the tables up to date, and returns the cluster's audio once its place is sure. Only one node may do so at a
 * time. `openPlace` opens a folder within that place.
 */
export async function prepareSharedStore(
  db: Database,
  openPlace: (folder: string) => Promise<AudioStore>,
): Promise<AudioStore> {
  const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(db);
  const [{ server_encoding: encoding }] = rows;
  if (encoding !== 'UTF8') {
    throw new WhospokeError('invalid_store', `The database has the encoding ${encoding}, and needs UTF8.`);
  }
  await migrate(db, 'bytea', SCHEMA);
  const place = await openPlace('');
  const id = await claim(db, place);
  const audio = new OwnAudio(place, await openPlace(`whospoke-receipts/${id}/`), async () => {
    if ((await readMark(place)) !== id)
      throw new StoreUnavailable('Audio', { message: `The file ${MARK} is missing or changed.` });
  });
  // So that a key that may not write or delete is found now, and not by the first job.
  const probe = randomUUID();
  await audio.put(probe, Readable.from([Buffer.from(probe)])).catch(unlessDiskFull);
  await audio.remove(probe);
  return audio;
}

/**
 * Ties one database to one place for audio. A node with another place would find no job's audio.
 * Returns the cluster's id.
 */
async function claim(db: Database, audio: AudioStore): Promise<string> {
  const held = await db.selectFrom('cluster').selectAll().executeTakeFirst();
  const { id, marked_at } = held ?? { id: randomUUID(), marked_at: null };
  // Before the mark is written, so that a crash in between leaves a mark that is ours.
  if (!held) await db.insertInto('cluster').values({ id, marked_at }).execute();
  const mark = await readMark(audio);
  if (mark && mark !== id) {
    const message = `The place given for audio belongs to a cluster with another database. Give each its own place or, if that database is gone, delete the file ${MARK} there.`;
    throw new WhospokeError('invalid_option', message);
  }
  if (!mark && marked_at) {
    const message = `The place given for audio is not the one that this database's other nodes use. If the audio has moved there, add a file ${MARK} that holds ${id}.`;
    throw new WhospokeError('invalid_option', message);
  }
  if (!mark) {
    // A crash can leave it empty.
    if (mark === '') await audio.remove(MARK);
    await audio.put(MARK, Readable.from([Buffer.from(id)]));
  }
  if (!marked_at) await db.updateTable('cluster').set({ marked_at: Date.now() }).execute();
  return id;
}

function readMark(audio: AudioStore): Promise<string | undefined> {
  return audio
    .withFile(MARK, async (path) => (await readFile(path, 'utf8')).trim())
    .catch((error: unknown) => {
      if (isMissing(error)) return undefined;
      throw error;
    });
}

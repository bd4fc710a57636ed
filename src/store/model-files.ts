import { createHash } from 'node:crypto';
import QuickLRU from 'quick-lru';
import type { ModelFile } from '../models/resources.js';
import { type Database, skip } from './tables.js';
import { takeTurn } from './transactions.js';

// Model files are kept under their digests, so whatever refers to one is sure of its bytes.

/** The turn of every transaction that makes or drops a reference to a file, so that none is dropped as it gains one. */
export const MODEL_FILES = 'model files';

/** Shared by every store in the process, which is safe because a digest has one content. */
const recent = new QuickLRU<string, Uint8Array>({ maxSize: 4 });

export function modelFile(id: string, bytes: Uint8Array): ModelFile {
  return { id, sha256: createHash('sha256').update(bytes).digest('hex'), bytes: shared(bytes) };
}

/** Call it in a snapshot that read the reference, or a transaction that holds its row, while the file is sure to be there. */
export async function readModelFile(db: Database, id: string, sha256: string): Promise<ModelFile> {
  const query = db.selectFrom('model_files').select('bytes').where('sha256', '=', sha256);
  const bytes = recent.get(sha256) ?? shared((await query.executeTakeFirstOrThrow()).bytes);
  recent.set(sha256, bytes);
  return { id, sha256, bytes };
}

/** Call it in the transaction that writes the reference. */
export async function keepModelFile(db: Database, { sha256, bytes }: ModelFile): Promise<void> {
  await takeTurn(db, MODEL_FILES);
  if (await db.selectFrom('model_files').select('sha256').where('sha256', '=', sha256).executeTakeFirst()) return;
  await db
    .insertInto('model_files')
    .values({ sha256, bytes: Uint8Array.from(bytes) })
    .onConflict(skip)
    .execute();
}

export async function dropUnusedModelFiles(db: Database): Promise<void> {
  await takeTurn(db, MODEL_FILES);
  await db
    .deleteFrom('model_files')
    .where(({ not, exists, or, selectFrom }) =>
      not(
        or([
          exists(selectFrom('models').select('id').whereRef('models.sha256', '=', 'model_files.sha256')),
          exists(selectFrom('jobs').select('id').whereRef('model_sha256', '=', 'model_files.sha256')),
          exists(selectFrom('voiceprints').select('name').whereRef('model_sha256', '=', 'model_files.sha256')),
        ]),
      ),
    )
    .execute();
}

/** In shared memory, a file reaches a worker thread without being copied for each session. */
function shared(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}

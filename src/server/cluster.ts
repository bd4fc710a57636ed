import { join } from 'node:path';
import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import { bullQueues, migrateQueues } from '../queue/bullmq.js';
import type { OpenQueue } from '../queue/queue.js';
import { AudioFolder, type AudioStore } from '../store/audio-store.js';
import { postgresPool } from '../store/postgres.js';
import { settleTls } from '../store/postgres-tls.js';
import { AudioBucket } from '../store/s3-audio.js';
import { prepareSharedStore, sharedDatabase } from '../store/shared-store.js';
import { Store } from '../store/store.js';
import { inTurn } from '../store/transactions.js';
import type { Cluster } from './settings/cluster-settings.js';

/** Opens the cluster's store and queues, making them if this is its first node. Close the queues before the store. */
export async function joinCluster(
  { databaseUrl, audio: place, timeoutSeconds }: Cluster,
  log: Pick<BaseLogger, 'error' | 'warn'>,
): Promise<{ store: Store; openQueue: OpenQueue }> {
  try {
    const url = await settleTls(databaseUrl);
    const audio = await setUp(url, place);
    const pool = postgresPool(url);
    return { store: new Store(sharedDatabase(pool), audio, log), openQueue: bullQueues(pool, timeoutSeconds, log) };
  } catch (error) {
    if (error instanceof WhospokeError) throw error;
    throw new WhospokeError('invalid_store', `Cannot join the cluster. ${(error as Error).message}`);
  }
}

function setUp(url: string, place: Cluster['audio']): Promise<AudioStore> {
  const openPlace = async (folder: string) =>
    typeof place === 'string'
      ? AudioFolder.open(join(place, folder))
      : new AudioBucket({ ...place, prefix: place.prefix + folder });
  const pool = postgresPool(url, { patient: true });
  const db = sharedDatabase(pool);
  // One node at a time. BullMQ's own lock is not enough: whoever waits for it may then miss the schema just made.
  return inTurn(db, 'set-up', async () => {
    const audio = await prepareSharedStore(db, openPlace);
    await migrateQueues(pool);
    return audio;
  }).finally(() => pool.end());
}

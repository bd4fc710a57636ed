import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import { bullQueues, migrateQueues } from '../queue/bullmq.js';
import type { OpenQueue } from '../queue/queue.js';
import { AudioFolder } from '../store/audio-store.js';
import { postgresPool } from '../store/postgres.js';
import { AudioBucket } from '../store/s3-audio.js';
import { prepareSharedStore, sharedDatabase } from '../store/shared-store.js';
import { Store } from '../store/store.js';
import { inTurn } from '../store/transactions.js';
import type { Cluster } from './cluster-settings.js';

/** Opens the cluster's store and queues, making them if this is its first node. Close the queues before the store. */
export async function joinCluster(
  { databaseUrl, audio: place, timeoutSeconds }: Cluster,
  log: Pick<BaseLogger, 'error' | 'warn'>,
): Promise<{ store: Store; openQueue: OpenQueue }> {
  const audio = typeof place === 'string' ? await AudioFolder.open(place) : new AudioBucket(place);
  const setUp = postgresPool(databaseUrl, { patient: true });
  try {
    const db = sharedDatabase(setUp);
    // One node at a time. BullMQ's own lock is not enough: whoever waits for it may then miss the schema just made.
    await inTurn(db, 'set-up', async () => {
      await prepareSharedStore(db, audio);
      await migrateQueues(setUp);
    });
  } catch (error) {
    if (error instanceof WhospokeError) throw error;
    throw new WhospokeError('invalid_store', `Cannot join the cluster. ${(error as Error).message}`);
  } finally {
    await setUp.end();
  }
  const pool = postgresPool(databaseUrl);
  return { store: new Store(sharedDatabase(pool), audio), openQueue: bullQueues(pool, timeoutSeconds, log) };
}

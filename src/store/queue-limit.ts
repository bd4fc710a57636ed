import { WhospokeError } from '../errors.js';
import { UNFINISHED } from '../protocol/jobs.js';
import type { Database } from './tables.js';

/**
 * Makes sure that an owner may queue one more job, within the transaction that adds it. Counting a long queue for each
 * upload would take time by its square, so a tally that only rises stands in for the count until it meets the limit.
 */
export async function claimPlaceInQueue(db: Database, owner: string, maxQueued: number): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable('job_tallies')
    .set((eb) => ({ most_unfinished: eb('most_unfinished', '+', 1) }))
    .where('owner', '=', owner)
    .where('most_unfinished', '<', maxQueued)
    .executeTakeFirst();
  if (numUpdatedRows > 0) return;
  const counts = await db
    .selectFrom('jobs')
    .select(['status', db.fn.countAll<number>().as('count')])
    .where('status', 'in', UNFINISHED)
    .where('owner', '=', owner)
    .groupBy('status')
    .execute();
  if (counts.some(({ status, count }) => status === 'queued' && count >= maxQueued)) {
    throw new WhospokeError('queue_full', `You have ${maxQueued} jobs waiting, which is the limit. Try again later.`);
  }
  const tally = { most_unfinished: counts.reduce((sum, { count }) => sum + count, 1) };
  await db
    .insertInto('job_tallies')
    .values({ owner, ...tally })
    .onConflict((conflict) => conflict.column('owner').doUpdateSet(tally))
    .execute();
}

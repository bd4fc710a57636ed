import { randomInt } from 'node:crypto';
import { sql } from 'kysely';
import { UNFINISHED } from '../protocol/jobs.js';
import type { Database } from './tables.js';

// A queue hands out turns, and the store says which job each is for, so that owners share alike on both back ends.
// Each job brings one turn, named by its id. A job that has been given a turn keeps it until it finishes.

/** The turns that are always on offer, beyond the workers, to owners who would otherwise wait for another's jobs. */
export const SPARE_TURNS = ['spare-1', 'spare-2', 'spare-3'];
/** How long a job is left for a worker to take before it gets a spare turn. */
const PATIENCE_MILLISECONDS = 500;

/** The job that holds `turn`, or else the oldest job of an owner who has the fewest running. */
export async function jobForTurn(db: Database, turn: string): Promise<string | undefined> {
  const holder = await db
    .selectFrom('jobs')
    .select('id')
    .where('status', 'in', UNFINISHED)
    // A job that an earlier version started runs on its own turn, and does not say so.
    .where((eb) => eb('turn', '=', turn).or(eb.and({ id: turn, status: 'running' }).and('turn', 'is', null)))
    .executeTakeFirst();
  if (holder) return holder.id;

  let heads = await oldestOfEachOwner(db);
  const isSpare = SPARE_TURNS.includes(turn);
  if (heads.length < (isSpare ? 1 : 2)) return heads.at(0)?.id;
  const served = await db
    .selectFrom('jobs')
    .select('owner')
    .where((eb) => eb('status', '=', 'running').or('turn', 'in', SPARE_TURNS))
    .execute();
  const countOf = (head: { owner: string }) => served.filter(({ owner }) => owner === head.owner).length;
  const fewest = Math.min(...heads.map(countOf));
  heads = heads.filter((head) => countOf(head) === fewest);
  if (isSpare) {
    if (fewest > 0 || served.length === 0) return undefined;
    heads = heads.filter(({ created_at }) => created_at <= Date.now() - PATIENCE_MILLISECONDS);
  }
  // By lot, since by age a long backlog would always win.
  return heads.length > 0 ? heads[randomInt(heads.length)].id : undefined;
}

/** Steps through the index from owner to owner, so the length of a queue costs nothing. */
function oldestOfEachOwner(db: Database) {
  const queued = db.selectFrom('jobs').where('status', '=', sql.lit('queued')).where('turn', 'is', null);
  const firstOwner = queued.select('owner').orderBy('owner').limit(1);
  const previous = sql.ref<string>('owners.name');
  const oldest = queued.select('id').where('owner', '=', previous);
  return db
    .withRecursive('owners(name)', (db) =>
      db.selectNoFrom(firstOwner.as('name')).unionAll(
        db
          .selectFrom('owners')
          .select(firstOwner.where('owner', '>', previous).as('name'))
          .where('name', 'is not', null),
      ),
    )
    .selectFrom('jobs')
    .select(['id', 'owner', 'created_at'])
    .where('id', 'in', (eb) =>
      eb.selectFrom('owners').select(oldest.orderBy('created_at').orderBy('id').limit(1).as('id')),
    )
    .execute();
}

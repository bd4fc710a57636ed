import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { openStore } from '../support/back-end.js';

/** A store with a job for each letter, which is its owner, oldest first. */
async function queueOf(owners: string) {
  const { jobs, db } = await openStore();
  const ids = [];
  for (const owner of owners) {
    const { id } = await jobs.insert({ id: randomUUID(), owner, options: {} }, 100);
    await db
      .updateTable('jobs')
      .set({ created_at: ids.push(id) })
      .where('id', '=', id)
      .execute();
  }
  return { jobs, db, ids };
}

test("turns are shared between owners, and keep each owner's order", async () => {
  const { jobs, ids } = await queueOf('aaaabb');
  const started = await Promise.all(ids.slice(0, 4).map((turn) => jobs.start(turn)));
  expect(started.map(({ id }) => ids.indexOf(id)).sort()).toEqual([0, 1, 4, 5]);
});

test('a job keeps its turn through a crash and a pause, and no other turn takes it', async () => {
  const { jobs, ids } = await queueOf('a');
  for (const _ of ['first', 'after a crash']) expect((await jobs.start('turn')).id).toBe(ids[0]);
  await jobs.requeue(ids[0], []);
  expect(await jobs.start(ids[0])).toBeUndefined();
  expect(await jobs.turnsDue(9)).toContainEqual({ id: 'turn' });
  expect((await jobs.start('turn')).id).toBe(ids[0]);
});

test('after a restart there is a turn for the job whose own turn another job holds', async () => {
  const { jobs, ids } = await queueOf('aa');
  expect((await jobs.start(ids[1])).id).toBe(ids[0]);
  // A queue holds each turn once.
  const turns = new Set((await jobs.turnsDue(9)).map(({ id }) => id));
  const started = await Promise.all([...turns].map((turn) => jobs.start(turn)));
  expect(started.map((job) => job?.id).sort()).toEqual([...ids].sort());
});

test('a job that an earlier version left running is taken up', async () => {
  const { jobs, db, ids } = await queueOf('a');
  await db.updateTable('jobs').set({ status: 'running' }).execute();
  const [turn] = await jobs.turnsDue(9);
  expect((await jobs.start(turn.id)).id).toBe(ids[0]);
});

test('a spare turn is only for an owner who has nothing running while another has', async () => {
  const { jobs, ids } = await queueOf('aabb');
  expect(await jobs.start('spare-1')).toBeUndefined();
  const owners = [(await jobs.start(ids[0])).owner, (await jobs.start('spare-1')).owner];
  expect([owners.sort(), await jobs.start('spare-2')]).toEqual([['a', 'b'], undefined]);
});

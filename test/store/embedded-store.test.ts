import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Kysely, sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { isDiskFull } from '../../src/store/faults.js';
import { sqliteDialect } from '../../src/store/sqlite-dialect.js';
import { openEmbeddedStore } from '../../src/store/store.js';
import { runCli } from '../support/cli.js';
import { released, releasedStore } from '../support/released-store.js';
import { scratchFolder } from '../support/scratch.js';

async function open(folder = scratchFolder()) {
  const store = await openEmbeddedStore(folder);
  onTestFinished(() => store.close());
  return store;
}

function openBare(folder = scratchFolder()) {
  const db = new Kysely({ dialect: sqliteDialect(join(folder, 'whospoke.db')) });
  onTestFinished(() => db.destroy());
  return db;
}

const newJob = (owner = 'ada') => ({ id: randomUUID(), owner, options: resolveOptions({}) });

test('a second server on a folder is refused until the first has closed', async () => {
  const folder = scratchFolder();
  const first = await open(folder);
  await expect(open(folder)).rejects.toThrow(/Another server is using/);
  const { status, stderr } = await runCli(['serve', '--port', '0', '--data-dir', folder]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: Another server is using .*\n$/)]);
  const secret = await first.webhookSecret('ada');
  await first.close();
  expect(await (await open(folder)).webhookSecret('ada')).toBe(secret);
});

test('opening clears the audio that no job needs, and nothing else', async () => {
  const foreign = randomUUID();
  const folder = scratchFolder({ 'audio/mine.wav': 'x', [`audio/${foreign}`]: 'x' });
  const store = await open(folder);
  const [waiting, finished, unrecorded] = [newJob(), newJob(), newJob()];
  for (const { id } of [waiting, finished, unrecorded]) await store.audio.put(id, Readable.from([Buffer.from('x')]));
  for (const job of [waiting, finished]) await store.jobs.insert(job, 10);
  await store.jobs.finish(finished.id, { status: 'canceled' }, 10);
  await store.close();
  await open(folder);
  expect(readdirSync(join(folder, 'audio')).sort()).toEqual([waiting.id, foreign, 'mine.wav'].sort());
  expect(statSync(join(folder, 'whospoke.db')).mode & 0o77).toBe(0);
});

test('a foreign file, or the store of a newer version, is refused by name', async () => {
  await expect(open(scratchFolder({ 'whospoke.db': 'text'.repeat(500) }))).rejects.toThrow(
    /Cannot use .*not a database/,
  );
  const folder = scratchFolder();
  await (await open(folder)).close();
  const db = openBare(folder);
  await db.insertInto('kysely_migration').values({ name: '999-next', timestamp: '2999' }).execute();
  await db.destroy();
  await expect(open(folder)).rejects.toThrow(/newer whospoke/);
});

test('a transaction that runs out of room is undone, says so, and leaves the store usable', async () => {
  const db = openBare();
  await sql`create table t (b blob)`.execute(db);
  await sql`pragma max_page_count = 10`.execute(db);
  const insert = (into, bytes) =>
    into
      .insertInto('t')
      .values({ b: new Uint8Array(bytes) })
      .execute();
  const failed = db.transaction().execute((trx) => insert(trx, 1).then(() => insert(trx, 1e6)));
  await expect(failed).rejects.toSatisfy(isDiskFull);
  await insert(db, 2);
  expect(await db.selectFrom('t').selectAll().execute()).toEqual([{ b: new Uint8Array(2) }]);
});

test("0.1.0's store opens whole, and counts its waiting jobs towards the limit", async () => {
  const { jobs, sessions, groups, audio } = await open(releasedStore());
  expect((await jobs.list({ owner: 'local' }, { limit: 9 })).jobs).toHaveLength(5);
  expect((await sessions.find(released.session)).info.outcome).toBe('completed');
  expect((await groups.open({ owner: 'local', group: 'team' })).known).toHaveLength(2);
  expect(await audio.withFile(released.running, readFile)).toHaveLength(44 + 3 * 32000);
  await expect(jobs.insert(newJob('local'), 2)).rejects.toMatchObject({ code: 'queue_full' });
});

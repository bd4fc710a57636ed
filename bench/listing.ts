// Times the queries on jobs among COUNT of them (100,000), on SQLite and on PostgreSQL. Needs Linux.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { type JobFilter, jobFilterSchema } from '../src/protocol/jobs.js';
import { resolveOptions } from '../src/protocol/options.js';
import { joinCluster } from '../src/server/cluster.js';
import { openEmbeddedStore, type Store } from '../src/store/store.js';
import { startPostgres } from './cluster-servers.js';

const COUNT = Number(process.argv[2] ?? 100_000);
const ROWS_PER_INSERT = 1000;
const REPEATS = 15;
const options = resolveOptions({});

/** One owner's jobs: the older half is finished, with a few failures. Half share an external id, and half a token. */
async function fill({ db, isShared }: Store): Promise<void> {
  for (let first = 0; first < COUNT; first += ROWS_PER_INSERT) {
    const rows = Array.from({ length: ROWS_PER_INSERT }, (_, i) => first + i).map((n) => ({
      id: randomUUID(),
      owner: 'ada',
      token_id: n % 2 ? 'busy' : n === 500 ? 'rare' : null,
      status: n >= COUNT / 2 ? ('queued' as const) : n % 1000 ? ('succeeded' as const) : ('failed' as const),
      progress: 0,
      crashes: 0,
      created_at: n,
      webhook_attempts: 0,
      external_id_json: JSON.stringify(n % 2 ? 'common' : `call-${n}`),
      options_json: JSON.stringify(options),
    }));
    await db.insertInto('jobs').values(rows).execute();
  }
  // As autovacuum does within a minute.
  if (isShared) await sql`vacuum analyze`.execute(db);
}

function queries({ jobs }: Store): Record<string, () => Promise<unknown>> {
  const list = (filter: Partial<JobFilter>, token?: string) => () =>
    jobs.list({ owner: 'ada', grant: token ? { id: token } : undefined }, jobFilterSchema.parse(filter));
  const cursor = `${COUNT / 100}_${randomUUID()}`;
  return {
    'first page': list({}),
    'deep page': list({ cursor }),
    'page of 1,000': list({ limit: 1000 }),
    'common status': list({ status: 'succeeded' }),
    'common status, deep': list({ status: 'succeeded', cursor }),
    'rare status': list({ status: 'failed' }),
    'absent status': list({ status: 'canceled' }),
    'rare external_id': list({ external_id: 'call-500' }),
    'common external_id, deep': list({ external_id: 'common', cursor }),
    'common status, rare external_id': list({ status: 'succeeded', external_id: 'call-500' }),
    'rare status, common external_id': list({ status: 'failed', external_id: 'common' }),
    'rare token': list({}, 'rare'),
    'rare token, common status': list({ status: 'succeeded' }, 'rare'),
    'busy token, rare status': list({ status: 'failed' }, 'busy'),
    'busy token, rare external_id': list({ external_id: 'call-500' }, 'busy'),
    'count of the waiting, for a scrape': () => jobs.waiting(),
    'one more job': () => jobs.insert({ id: randomUUID(), owner: 'ada', options }, 2 * COUNT),
  };
}

const scratch = mkdtempSync(join(tmpdir(), 'whospoke-'));
const postgres = await startPostgres();
const medians: Record<string, Record<string, number>> = {};
try {
  const cluster = { databaseUrl: postgres.url, audio: join(scratch, 'shared'), nodeName: 'bench', timeoutSeconds: 15 };
  const stores = { sqlite: await openEmbeddedStore(scratch), postgres: (await joinCluster(cluster, console)).store };
  for (const [backEnd, store] of Object.entries(stores)) {
    await fill(store);
    for (const [name, query] of Object.entries(queries(store))) {
      const times = [];
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        const startedAt = performance.now();
        await query();
        times.push(performance.now() - startedAt);
      }
      const median = times.sort((a, b) => a - b)[REPEATS >> 1];
      medians[name] = { ...medians[name], [`${backEnd} ms`]: Number(median.toFixed(1)) };
    }
    await store.close();
  }
  console.table(medians);
} finally {
  await postgres.close();
  rmSync(scratch, { recursive: true });
}

import { setMaxListeners } from 'node:events';
import {
  ConnectionClosedError,
  createPostgresBackend,
  DelayedError,
  type Job,
  type PostgresConnectionOptions,
  Queue,
  runMigrations,
  WaitingError,
  Worker,
} from 'bullmq';
import type pg from 'pg';
import type { BaseLogger } from 'pino';
import { isOutage } from '../store/postgres.js';
import { type OpenQueue, PAUSE_MILLISECONDS } from './queue.js';

/** The largest count that BullMQ's columns hold. Only the store says when work has had enough tries. */
const UNLIMITED = 2 ** 31 - 1;
const RECONNECT_MILLISECONDS = 1000;
const IDS_PER_ADD = 1000;
/** Work that has outlived more workers than this may be what kills them, so it waits behind the rest. */
const STALLS_WITH_PRECEDENCE = 3;

export async function migrateQueues(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  await runMigrations(client).finally(() => client.release());
}

/** Queues that all nodes share. Work whose node has been silent for `timeoutSeconds` goes to another. */
export function bullQueues(pool: pg.Pool, timeoutSeconds: number, log: Pick<BaseLogger, 'error' | 'warn'>): OpenQueue {
  return (name, concurrency, handler) => {
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    const connection = reportingOutages(pool);
    const warn = ({ message }: Error) => log.warn({ queue: name, reason: message }, 'queue failed');
    const defaultJobOptions = {
      attempts: UNLIMITED,
      backoff: { type: 'fixed', delay: PAUSE_MILLISECONDS },
      stackTraceLimit: 0,
      // An id is a duplicate for as long as its row is there.
      removeOnComplete: true,
      removeOnFail: true,
    };
    const queue = new Queue(`whospoke-${name}`, { connection, defaultJobOptions }, createPostgresBackend);
    queue.on('error', warn);
    let worker: Pick<Worker, 'close'> | undefined;

    async function handle(job: Job, token?: string): Promise<void> {
      const id = job.id as string;
      let againAt: number | undefined;
      try {
        if (!closing.signal.aborted) againAt = await handler(id, closing.signal);
      } catch (error) {
        if (!closing.signal.aborted) {
          log.error({ err: error, queue: name, id }, 'work will be tried again');
          throw error;
        }
      }
      if (againAt !== undefined && !closing.signal.aborted) {
        await job.moveToDelayed(againAt, token);
        throw new DelayedError();
      }
      if (!closing.signal.aborted) return;
      await job.moveToWait(token);
      await job.changePriority({ lifo: true });
      throw new WaitingError();
    }

    /** BullMQ puts stalled work last, where its job would look as if it ran until the whole queue was through. */
    async function giveBackItsPlace(id: string): Promise<void> {
      log.warn({ queue: name, id }, 'work was taken from a silent node');
      const job = await queue.getJob(id);
      if (job && job.stalledCounter <= STALLS_WITH_PRECEDENCE) await job.changePriority({ lifo: true });
    }

    return {
      async start() {
        // BullMQ remembers a failure of this for good, so it must end the start.
        await queue.waitUntilReady();
        if (concurrency === 0) return;
        const options = {
          connection,
          concurrency,
          lockDuration: Math.round(1000 * timeoutSeconds),
          stalledInterval: Math.round((1000 * timeoutSeconds) / 3),
          maxStalledCount: UNLIMITED,
          runRetryDelay: RECONNECT_MILLISECONDS,
        };
        const started = new Worker(queue.name, handle, options, createPostgresBackend);
        worker = started.on('error', warn).on('stalled', (id) => giveBackItsPlace(id).catch(warn));
        await started.waitUntilReady();
      },
      async add(entries) {
        // BullMQ never settles a call that comes after its close.
        if (closing.signal.aborted) return;
        const jobs = entries.map(({ id, dueAt = 0 }) => ({
          name,
          data: {},
          opts: { jobId: id, delay: Math.max(0, dueAt - Date.now()) },
        }));
        // Adding in bulk makes a temporary table each time.
        if (jobs.length === 1) await queue.add(name, {}, jobs[0].opts);
        else while (jobs.length > 0 && !closing.signal.aborted) await queue.addBulk(jobs.splice(0, IDS_PER_ADD));
      },
      async close() {
        closing.abort();
        await worker?.close();
        await queue.close();
      },
    };
  };
}

/** Of PostgreSQL's outages BullMQ knows only a refused connection. After any other it would ask again with no pause. */
function reportingOutages(pool: pg.Pool): PostgresConnectionOptions {
  const query = (text: string, values?: unknown[]) =>
    pool.query(text, values).catch((error: Error) => {
      throw isOutage(error) ? new ConnectionClosedError(error.message) : error;
    });
  // The pool's own errors need no listener from each queue.
  return { query, connect: () => pool.connect(), end: async () => {}, on: () => {} } as PostgresConnectionOptions;
}

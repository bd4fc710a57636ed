import { WhospokeError } from '../errors.js';
import type { ModelFile, SpeakerVoiceprints } from '../models/resources.js';
import { type Job, type JobError, type JobFilter, type JobPage, UNFINISHED } from '../protocol/jobs.js';
import type { Options } from '../protocol/options.js';
import type { Result } from '../protocol/result.js';
import { ExpiringRecords, webhookOf } from './expiring-records.js';
import { audioOf, type JobSources, sourceColumns } from './job-audio.js';
import { jobForTurn, SPARE_TURNS } from './job-turns.js';
import { dropUnusedModelFiles, keepModelFile, readModelFile } from './model-files.js';
import { containing, pageOf, passing } from './pages.js';
import { claimPlaceInQueue } from './queue-limit.js';
import { admitNames } from './result-names.js';
import { packVoiceprints } from './results.js';
import type { Caller } from './session-records.js';
import type { Database, JobRow } from './tables.js';
import { inTurn } from './transactions.js';

/** What a job has if a request waits for it and then erases it. It is stored with the options, and never shown. */
export interface Attachment {
  known: { name: string; direction: number[]; seconds: number; model?: string }[];
  hints: { prompt?: string; temperature?: number };
}

export interface NewJob extends JobSources {
  id: string;
  owner: string;
  tokenId?: string;
  options: Options;
  attachment?: Attachment;
  model?: ModelFile;
  filename?: string;
  webhookUrl?: string;
  idempotency?: { key: string; fingerprint: string };
}

export interface StartedJob extends Pick<NewJob, 'id' | 'owner' | 'options' | 'attachment' | 'model'> {
  audio: string[];
  setbacks: JobError[];
}

export type JobOutcome =
  | { status: 'succeeded'; result: Result; voiceprints?: SpeakerVoiceprints }
  | { status: 'failed'; error: JobError; result?: Result; voiceprints?: SpeakerVoiceprints }
  | { status: 'canceled' };

const IDS_PER_QUERY = 1000;

/** The queries on jobs. Each change of state names the states that it may leave, so a job finishes only once. */
export class JobRecords extends ExpiringRecords {
  constructor(db: Database) {
    super(db, 'jobs');
  }

  /** Returns the new job, or the earlier one that has its idempotency key. */
  insert(
    { id, owner, tokenId, options, attachment, model, filename, webhookUrl, idempotency, ...sources }: NewJob,
    maxQueued: number,
  ): Promise<Job> {
    return inTurn(this.db, `jobs of ${owner}`, async (db) => {
      const owned = db.selectFrom('jobs').selectAll().where('owner', '=', owner);
      const earlier = idempotency && (await owned.where('idempotency_key', '=', idempotency.key).executeTakeFirst());
      if (earlier) {
        if (earlier.fingerprint === idempotency.fingerprint) return toJob(earlier);
        const message = `That Idempotency-Key was used for job ${earlier.id}, which has other audio or options.`;
        throw new WhospokeError('idempotency_key_reused', message);
      }
      await claimPlaceInQueue(db, owner, maxQueued);
      if (model) await keepModelFile(db, model);
      const row = await db
        .insertInto('jobs')
        .values({
          id,
          owner,
          token_id: tokenId,
          status: 'queued',
          progress: 0,
          crashes: 0,
          created_at: Date.now(),
          idempotency_key: idempotency?.key,
          fingerprint: idempotency?.fingerprint,
          model_sha256: model?.sha256,
          webhook_url: webhookUrl,
          webhook_status: webhookUrl ? 'pending' : null,
          webhook_attempts: 0,
          external_id_json: JSON.stringify(options.external_id),
          filename_json: JSON.stringify(filename),
          options_json: JSON.stringify({ ...options, attachment }),
          ...sourceColumns(sources),
        })
        .returningAll()
        .executeTakeFirstOrThrow();
      return toJob(row);
    });
  }

  /** A job with its result, whoever owns it. */
  async find(id: string): Promise<{ owner: string; job: Job } | undefined> {
    const row = await this.db
      .selectFrom('jobs')
      .leftJoin('results', 'job_id', 'id')
      .selectAll('jobs')
      .select('result_json')
      .where('id', '=', id)
      .executeTakeFirst();
    return row && { owner: row.owner, job: { ...toJob(row), result: parse(row.result_json) } };
  }

  async wasMadeBy(id: string, tokenId: string): Promise<boolean> {
    const query = this.db.selectFrom('jobs').select('id').where('id', '=', id).where('token_id', '=', tokenId);
    return Boolean(await query.executeTakeFirst());
  }

  async list(caller: Caller, filter: JobFilter): Promise<JobPage> {
    const passed = this.db.selectFrom('jobs').selectAll().where(passing(caller, filter));
    const query = filter.search ? passed.where(containing(filter.search)) : passed;
    const newestFirst = query.orderBy('created_at', 'desc').orderBy('id', 'desc');
    const rows = await newestFirst.limit(filter.limit + 1).execute();
    const { items: jobs, next_cursor } = pageOf(rows.map(toJob), filter.limit);
    return { jobs, next_cursor };
  }

  /** Marks the job whose turn this is as running, and returns what it needs. There may be none. */
  start(turn: string): Promise<StartedJob | undefined> {
    return inTurn(this.db, 'job turns', async (db) => {
      for (let id = await jobForTurn(db, turn); id; id = await jobForTurn(db, turn)) {
        const change = unfinished(db, id).set({ status: 'running', progress: 0, turn });
        const row = await change.returningAll().executeTakeFirst();
        // It was canceled or erased just now.
        if (!row) continue;
        const { attachment, ...options } = JSON.parse(row.options_json);
        const model = row.model_sha256 ? await readModelFile(db, options.model, row.model_sha256) : undefined;
        return {
          id,
          owner: row.owner,
          options,
          attachment,
          model,
          audio: audioOf(row),
          setbacks: parse<JobError[]>(row.setbacks_json) ?? [],
        };
      }
      return undefined;
    });
  }

  /** Reports may arrive out of order, and after the try that made them has ended. */
  async recordProgress(id: string, progress: number): Promise<void> {
    const running = this.db.updateTable('jobs').where('id', '=', id).where('status', '=', 'running');
    await running.where('progress', '<', progress).set({ progress }).execute();
  }

  /** Makes a job wait for another try. Returns whether it was still unfinished. */
  async requeue(id: string, setbacks: JobError[]): Promise<boolean> {
    const change = unfinished(this.db, id).set({
      status: 'queued',
      progress: 0,
      setbacks_json: JSON.stringify(setbacks),
    });
    return (await change.executeTakeFirst()).numUpdatedRows > 0;
  }

  /** Returns the job without its result, unless it was already finished or gone. */
  finish(id: string, outcome: JobOutcome, retentionSeconds: number): Promise<Job | undefined> {
    const now = Date.now();
    return this.db.transaction().execute(async (db) => {
      const row = await unfinished(db, id)
        .set({
          status: outcome.status,
          progress: 'result' in outcome ? 1 : undefined,
          error_json: 'error' in outcome ? JSON.stringify(outcome.error) : null,
          finished_at: now,
          expires_at: now + Math.round(1000 * retentionSeconds),
          webhook_due_at: now,
          model_sha256: null,
          turn: null,
          setbacks_json: null,
          download_json: null,
        })
        .returningAll()
        .executeTakeFirst();
      if (!row) return undefined;
      // First, since whoever erases a known speaker also takes the turn on the files before the speaker's row.
      await releaseModel(db, row);
      if ('result' in outcome && outcome.result) {
        const { attachment, ...options }: { attachment?: Attachment } = JSON.parse(row.options_json);
        const maker = { owner: row.owner, options, given: attachment?.known.map(({ name }) => name) };
        const result_json = await admitNames(db, { kind: 'job', id }, maker, JSON.stringify(outcome.result));
        const voiceprints_json = packVoiceprints(outcome.voiceprints);
        await db.insertInto('results').values({ job_id: id, result_json, voiceprints_json }).execute();
      }
      return toJob(row);
    });
  }

  /** Returns the ids of its files, if it was there. */
  erase(id: string): Promise<string[] | undefined> {
    return this.db.transaction().execute(async (db) => {
      const row = await db.deleteFrom('jobs').where('id', '=', id).returningAll().executeTakeFirst();
      if (row) await releaseModel(db, row);
      return row && audioOf(row);
    });
  }

  /**
   * The turns that the queue should hold: for jobs that run, then for those that wait, at most `limit` jobs of each.
   * A job that holds another's turn gives its own too, since that is the one left for the other job.
   */
  async turnsDue(limit: number): Promise<{ id: string }[]> {
    const stored = this.db.selectFrom('jobs').where('download_json', 'is', null);
    const jobs = stored.select(['id', 'turn']).orderBy('created_at').limit(limit);
    const oldest = (status: Job['status']) => jobs.where('status', '=', status).execute();
    const rows = [...(await oldest('running')), ...(await oldest('queued'))];
    const turns = new Set([...rows.map(({ id, turn }) => turn ?? id), ...rows.map(({ id }) => id)]);
    return [...turns].filter((turn) => !SPARE_TURNS.includes(turn)).map((id) => ({ id }));
  }

  /** Has an entry for each of `ids` that is a job. */
  async areUnfinished(ids: string[]): Promise<Map<string, boolean>> {
    const found = new Map<string, boolean>();
    for (let at = 0; at < ids.length; at += IDS_PER_QUERY) {
      const some = ids.slice(at, at + IDS_PER_QUERY);
      const rows = await this.db.selectFrom('jobs').select(['id', 'status']).where('id', 'in', some).execute();
      for (const { id, status } of rows) found.set(id, UNFINISHED.includes(status));
    }
    return found;
  }

  /** Of all owners. */
  async waiting(): Promise<{ count: number; oldestAt: number | undefined }> {
    const { count, oldestAt } = await this.db
      .selectFrom('jobs')
      .select(({ fn }) => [fn.countAll().as('count'), fn.min('created_at').as('oldestAt')])
      .where('status', '=', 'queued')
      .executeTakeFirstOrThrow();
    return { count: Number(count), oldestAt: oldestAt ?? undefined };
  }
}

/** Most jobs name no model, and need not wait for the turn on the files. */
async function releaseModel(db: Database, { options_json }: Pick<JobRow, 'options_json'>): Promise<void> {
  if (JSON.parse(options_json).model) await dropUnusedModelFiles(db);
}

function unfinished(db: Database, id: string) {
  return db.updateTable('jobs').where('id', '=', id).where('status', 'in', UNFINISHED);
}

function toJob(row: JobRow): Job {
  const { id, status, progress } = row;
  const { attachment: _, ...options } = JSON.parse(row.options_json);
  const time = (milliseconds: number | null) => (milliseconds ? new Date(milliseconds).toISOString() : undefined);
  return {
    id,
    status,
    progress,
    external_id: parse(row.external_id_json),
    filename: parse(row.filename_json),
    options,
    created_at: new Date(row.created_at).toISOString(),
    finished_at: time(row.finished_at),
    expires_at: time(row.expires_at),
    webhook: webhookOf(row),
    last_error: parse<JobError[]>(row.setbacks_json)?.at(-1),
    error: parse(row.error_json),
  };
}

function parse<T>(json: string | null): T | undefined {
  return json === null ? undefined : JSON.parse(json);
}

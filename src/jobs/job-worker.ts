import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import type { JobOutcome } from '../store/job-records.js';
import type { Store } from '../store/store.js';
import { TaskCrash, type TaskRunner } from '../workers/task-runner.js';
import { withUpload } from './upload-file.js';

/** A process can die through no fault of its file, as when memory runs short, so a job gets a few. */
const MAX_CRASHES = 3;

export interface JobWorkerContext {
  log: Pick<BaseLogger, 'error'>;
  store: Store;
  runner: TaskRunner;
}

/** One try at a job. Gives `again` if it needs another, and nothing if it is finished or erased. */
export async function tryJob(
  id: string,
  signal: AbortSignal,
  { log, store, runner }: JobWorkerContext,
): Promise<JobOutcome | 'again' | undefined> {
  const job = await store.jobs.start(id);
  if (!job) return undefined;
  // Losing a report of progress loses nothing.
  const onProgress = (progress: number) => void store.jobs.recordProgress(id, progress).catch(() => {});
  const again = async (crashes: number) => ((await store.jobs.requeue(id, crashes)) ? 'again' : undefined);
  try {
    const { options } = job;
    const resources = await store.resources(job.owner, options, job.model);
    const result = await withUpload(
      store.audio,
      id,
      (path) => runner.run('diarize', { path, options, resources }, { signal, onProgress }),
      signal,
    );
    return { status: 'succeeded', result };
  } catch (error) {
    if (signal.aborted) return again(job.crashes);
    if (error instanceof WhospokeError)
      return { status: 'failed', error: { code: error.code, message: error.message } };
    if (!(error instanceof TaskCrash)) {
      await again(job.crashes);
      throw error;
    }
    log.error({ job: id, err: error }, 'job process died');
    const crashes = job.crashes + 1;
    if (crashes < MAX_CRASHES) return again(crashes);
    const message = `The process that ran this job died ${crashes} times. The server's log gives the cause.`;
    return { status: 'failed', error: { code: 'worker_died', message } };
  }
}

import type { BaseLogger } from 'pino';
import { type ErrorCode, WhospokeError } from '../errors.js';
import type { JobError } from '../protocol/jobs.js';
import type { Recogniser } from '../protocol/recogniser.js';
import type { JobOutcome, StartedJob } from '../store/job-records.js';
import type { Resolver } from '../store/resolver.js';
import type { Store } from '../store/store.js';
import { missingWords } from '../transcription/faults.js';
import { TaskCrash, type TaskRunner } from '../workers/task-runner.js';
import { withRecording } from './upload-file.js';

const PATIENT = [1, 5, 30, 300, 1800, 3600];

/** The faults that may lie with the server and pass, and the seconds to pause each time before a job is given up. */
const PAUSES: Partial<Record<ErrorCode, number[]>> = {
  decoder_failed: PATIENT,
  decoder_stalled: PATIENT,
  // The audio is not where it was put, as when a shared folder is not mounted.
  not_found: PATIENT,
  recogniser_unavailable: PATIENT,
  // Long enough for an upgrade of the package, and short enough to tell someone who never installed it.
  ffmpeg_missing: [1, 5, 30],
  worker_died: [1, 30],
  model_unavailable: [1, 5, 30, 300, 1800],
  url_unavailable: [1, 5, 30, 300, 1800],
  disk_full: PATIENT,
};
const PAUSE_AFTER_STOP_SECONDS = 1;

const workerDied: JobError = {
  code: 'worker_died',
  message: "The process that ran this job died. The server's log gives the cause.",
};

export interface JobWorkerContext {
  log: Pick<BaseLogger, 'error'>;
  store: Store;
  resolver: Resolver;
  runner: TaskRunner;
  recogniser?: Recogniser;
}

/** The seconds until the next try, unless the fault does not pass or has come too often. */
export function pauseAfter({ code }: JobError, setbacks: JobError[]): number | undefined {
  return PAUSES[code]?.at(setbacks.filter((past) => past.code === code).length);
}

/** One try at a job. Gives the time for the next if it needs one, and nothing if it is finished or erased. */
export async function tryJob(
  { id, owner, options, attachment, model, audio, setbacks }: StartedJob,
  signal: AbortSignal,
  { log, store, resolver, runner, recogniser }: JobWorkerContext,
): Promise<JobOutcome | number | undefined> {
  // Losing a report of progress loses nothing.
  const onProgress = (progress: number) => void store.jobs.recordProgress(id, progress).catch(() => {});
  const again = async (seconds: number, ...added: JobError[]) =>
    (await store.jobs.requeue(id, [...setbacks, ...added])) ? Date.now() + 1000 * seconds : undefined;
  try {
    if (options.transcribe && !recogniser) {
      throw new WhospokeError('recogniser_unavailable', 'The node that took this job has no WHOSPOKE_ASR_URL.');
    }
    const resources = await resolver.forTask(owner, options, model, signal);
    if (attachment?.known.length) {
      const attached = attachment.known.map(({ name, direction, ...rest }) => ({
        name,
        voiceprint: { ...rest, direction: Float32Array.from(direction) },
      }));
      resources.known = [...(resources.known ?? []), ...attached];
    }
    const task = { options, resources, ...(options.transcribe && { recogniser, hints: attachment?.hints }) };
    const { result, voiceprints } = await withRecording(
      store.audio,
      { ids: audio, names: options.channel_names },
      (path) => runner.run('job', { path, ...task }, { signal, onProgress }),
      signal,
    );
    const error = missingWords(result);
    if (!error) return { status: 'succeeded', result, voiceprints };
    log.error({ job: id, ...error }, 'the recogniser gave no words');
    // A client that waits for the answer would rather hear of the fault, and try again itself.
    const pause = attachment ? undefined : pauseAfter(error, setbacks);
    return pause === undefined ? { status: 'failed', error, result, voiceprints } : await again(pause, error);
  } catch (err) {
    if (signal.aborted) return again(0);
    if (err instanceof TaskCrash && err.wasToldToStop) return again(PAUSE_AFTER_STOP_SECONDS);
    if (!(err instanceof TaskCrash || err instanceof WhospokeError)) {
      // The queue tries again for as long as the store is away.
      await again(0);
      throw err;
    }
    const { code, message } = err instanceof TaskCrash ? workerDied : err;
    const error = { code, message };
    // The hub's refusals, unlike its faults, do not pass.
    if (err instanceof WhospokeError && code === 'model_unavailable' && !err.retryAfter)
      return { status: 'failed', error };
    if (PAUSES[code]) log.error({ job: id, err }, 'a try at a job failed');
    const pause = pauseAfter(error, setbacks);
    return pause === undefined ? { status: 'failed', error } : again(pause, error);
  }
}

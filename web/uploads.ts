import pLimit from 'p-limit';
import { useEffect, useState } from 'preact/hooks';
import type { Job, JobOptions } from '../src/client/index.js';
import { problemOf } from './attempts.js';
import { jobOptions, withNamesIfPossible } from './choices.js';
import { useAskBeforeLeaving } from './leaving.js';
import { hasCode } from './messages.js';
import { patiently } from './patience.js';
import { useService } from './service.js';

/** A browser opens six connections to a host, and the rest of the page needs some. */
const JOBS_AT_ONCE = 3;
const CUT_OFF = 'The upload was cut off. The file may have been moved or changed, or be larger than the service takes.';

/** A recording that this tab was given, and its job. */
export interface Upload {
  key: string;
  file: File;
  stage: 'waiting' | 'uploading' | 'accepted' | 'over';
  job?: Job;
  isAway?: boolean;
  problem?: string;
  notice?: string;
  /** It has left the list. Its file is still played if its job is opened again. */
  isDismissed?: boolean;
  stopper: AbortController;
}

export interface Uploads {
  all: Upload[];
  add(file: File): void;
  /** Takes it off the list. An unfinished job is stopped and erased. */
  dismiss(upload: Upload): Promise<void>;
}

export function useUploads(onResult: (job: Job) => void): Uploads {
  const service = useService();
  const { api } = service;
  const [{ all, limit }] = useState(() => ({ all: [] as Upload[], limit: pLimit(JOBS_AT_ONCE) }));
  const [, redraw] = useState({});
  useAskBeforeLeaving(all.some(({ stage, job }) => stage !== 'over' && !job));
  useEffect(
    () => () => {
      for (const { stopper } of all) stopper.abort();
    },
    [],
  );

  function change(upload: Upload, news: Partial<Upload>): void {
    Object.assign(upload, news);
    redraw({});
  }

  async function run(upload: Upload): Promise<void> {
    const { signal } = upload.stopper;
    if (signal.aborted) return;
    const ask = <T>(request: () => Promise<T>) => patiently(request, signal, (isAway) => change(upload, { isAway }));
    try {
      change(upload, { stage: 'uploading' });
      // With the key, an upload whose answer was lost makes no second job.
      const submit = (options: JobOptions) =>
        ask(() => api.createJob(upload.file, options, { signal, idempotencyKey: upload.key }));
      let job = await withNamesIfPossible(jobOptions(service), submit, (notice) => change(upload, { notice }));
      do {
        change(upload, { stage: 'accepted', job });
        job = await ask(() => api.getJob(job.id, { wait: 1, signal }));
      } while (!job.finished_at);
      change(upload, { job });
      if (job.result) onResult(job);
    } catch (error) {
      const isCutOff = upload.stage === 'uploading' && hasCode(error, 'connection_failed');
      change(upload, { problem: isCutOff ? CUT_OFF : problemOf(error, service) });
    } finally {
      change(upload, { stage: 'over' });
    }
  }

  return {
    all,
    add(file) {
      // Not randomUUID, which a page on plain http lacks.
      const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
      const upload: Upload = { key, file, stage: 'waiting', stopper: new AbortController() };
      all.push(upload);
      redraw({});
      void limit(run, upload);
    },
    async dismiss(upload) {
      const unfinished = upload.stage === 'accepted' && upload.job;
      upload.stopper.abort();
      change(upload, { stage: 'over', isDismissed: true });
      if (unfinished) await api.deleteJob(unfinished.id);
    },
  };
}

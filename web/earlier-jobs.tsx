import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Job } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { Problem } from './controls.js';
import { jobName } from './format.js';
import type { Finished } from './recording.js';
import { useService } from './service.js';

const JOBS_AT_A_TIME = 20;
/** With the one that shows whether there are more, they still fit a page. Older ones are found by their external id. */
const MAX_JOBS = 500;
const REFRESH_MILLISECONDS = 2000;

/** The owner's jobs, whoever submitted them, newest first. */
export function EarlierJobs({ onOpen }: { onOpen(finished: Finished): void }): JSX.Element {
  const { api } = useService();
  const listing = useAttempts();
  const { problem, busy, attempt } = useAttempts();
  const [jobs, setJobs] = useState<Job[]>();
  const [filter, setFilter] = useState({ externalId: '', shown: JOBS_AT_A_TIME });

  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function load(): Promise<void> {
      const found: Job[] = [];
      const limit = filter.shown + 1;
      for await (const job of api.listJobs({ limit, external_id: filter.externalId || undefined })) {
        if (found.push(job) === limit) break;
      }
      if (!isCurrent) return;
      setJobs(found);
      if (found.some((job) => !job.finished_at)) timer = setTimeout(listing.attempt, REFRESH_MILLISECONDS, load);
    }
    void listing.attempt(load);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [filter]);

  async function open(job: Job): Promise<void> {
    onOpen({ id: job.id, name: jobName(job), result: await api.waitForResult(job.id) });
  }

  async function erase(job: Job): Promise<void> {
    if (!confirm(`${job.finished_at ? 'Erase' : 'Cancel and erase'} the job for ${jobName(job)}?`)) return;
    await api.deleteJob(job.id);
    setFilter((same) => ({ ...same }));
  }

  return (
    <section class="card" aria-label="Earlier jobs" aria-busy={busy}>
      <div class="row status">
        <h2>Earlier jobs</h2>
        <input
          type="search"
          aria-label="Find by external id"
          placeholder="Find by external id"
          maxLength={256}
          onInput={({ currentTarget }) => setFilter({ externalId: currentTarget.value.trim(), shown: JOBS_AT_A_TIME })}
        />
      </div>
      <Problem text={problem ?? listing.problem} />
      <ul class="list">
        {jobs?.length === 0 && <li class="hint">{filter.externalId ? 'No job has that id.' : 'There are none.'}</li>}
        {jobs?.slice(0, filter.shown).map((job) => (
          <li key={job.id}>
            <div>
              <h3>{jobName(job)}</h3>
              <p class="hint">{summaryOf(job)}</p>
            </div>
            {job.status === 'succeeded' && (
              <button type="button" aria-label={`Open ${jobName(job)}`} onClick={() => attempt(() => open(job))}>
                Open
              </button>
            )}
            <button type="button" aria-label={`Erase ${jobName(job)}`} onClick={() => attempt(() => erase(job))}>
              Erase
            </button>
          </li>
        ))}
      </ul>
      {jobs && jobs.length > filter.shown && filter.shown < MAX_JOBS && (
        <button type="button" onClick={() => setFilter({ ...filter, shown: filter.shown + JOBS_AT_A_TIME })}>
          Show more
        </button>
      )}
    </section>
  );
}

function summaryOf({ created_at, status, progress, error, filename, external_id }: Job): string {
  const state = {
    queued: 'Waiting for its turn',
    running: `${Math.round(100 * progress)}% done`,
    succeeded: '',
    failed: `Failed: ${error?.message}`,
    canceled: 'Canceled',
  }[status];
  const time = new Date(created_at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return [time, filename && external_id, state].filter(Boolean).join(' · ');
}

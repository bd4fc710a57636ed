import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Job } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { Problem, Reconnecting } from './controls.js';
import { jobName, stateOf } from './format.js';
import { patiently, pause } from './patience.js';
import { useService } from './service.js';

const JOBS_AT_A_TIME = 20;
/** With the one that shows whether there are more, they still fit a page. Older ones are found by searching. */
const MAX_JOBS = 500;
const REFRESH_MILLISECONDS = 2000;

interface EarlierJobsProps {
  onOpen(job: Job): void;
  onErased(job: Job): void;
}

/** The owner's jobs, whoever submitted them, newest first. */
export function EarlierJobs({ onOpen, onErased }: EarlierJobsProps): JSX.Element {
  const { api } = useService();
  const listing = useAttempts();
  const { problem, busy, attempt } = useAttempts();
  const [jobs, setJobs] = useState<Job[]>();
  const [filter, setFilter] = useState({ search: '', shown: JOBS_AT_A_TIME });
  const [isAway, setIsAway] = useState(false);

  async function find(): Promise<Job[]> {
    const found: Job[] = [];
    const limit = filter.shown + 1;
    for await (const job of api.listJobs({ limit, search: filter.search || undefined })) {
      if (found.push(job) === limit) break;
    }
    return found;
  }

  useEffect(() => {
    const outdated = new AbortController();
    void listing.attempt(async () => {
      for (;;) {
        const found = await patiently(find, outdated.signal, setIsAway);
        if (outdated.signal.aborted) return;
        setJobs(found);
        if (found.every((job) => job.finished_at)) return;
        await pause(REFRESH_MILLISECONDS);
      }
    });
    return () => outdated.abort();
  }, [filter]);

  async function erase(job: Job): Promise<void> {
    if (!confirm(`${job.finished_at ? 'Erase' : 'Cancel and erase'} the job for ${jobName(job)}?`)) return;
    await api.deleteJob(job.id);
    onErased(job);
    setFilter((same) => ({ ...same }));
  }

  return (
    <section class="card" aria-label="Earlier jobs" aria-busy={busy}>
      <div class="row status">
        <h2>Earlier jobs</h2>
        <input
          type="search"
          aria-label="Find by file name or id"
          placeholder="Find by file name or id"
          maxLength={256}
          onInput={({ currentTarget }) => setFilter({ search: currentTarget.value.trim(), shown: JOBS_AT_A_TIME })}
        />
      </div>
      <Problem text={problem ?? listing.problem} />
      <Reconnecting when={isAway} />
      <ul class="list">
        {jobs?.length === 0 && <li class="hint">{filter.search ? 'No job matches that.' : 'There are none.'}</li>}
        {jobs?.slice(0, filter.shown).map((job) => (
          <li key={job.id}>
            <div>
              <h3>{jobName(job)}</h3>
              <p class="hint">{summaryOf(job)}</p>
            </div>
            {job.status === 'succeeded' && (
              <button type="button" aria-label={`Open ${jobName(job)}`} onClick={() => onOpen(job)}>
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

function summaryOf(job: Job): string {
  const time = new Date(job.created_at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return [time, job.filename && job.external_id, stateOf(job)].filter(Boolean).join(' · ');
}

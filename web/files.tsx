import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Job } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { FileButton, Notice, Problem, Reconnecting } from './controls.js';
import { shownTranscriptCard, useDrops } from './drops.js';
import { EarlierJobs } from './earlier-jobs.js';
import { count, jobName, stateOf } from './format.js';
import { Options } from './options.js';
import { Recording } from './recording.js';
import { useService } from './service.js';
import { soundOfFile } from './sound.js';
import { fetchSample } from './sources.js';
import { storedJob } from './stored.js';
import { type Upload, useUploads } from './uploads.js';

export function Files({ isShown }: { isShown: boolean }): JSX.Element {
  const { api } = useService();
  const { problem, attempt } = useAttempts();
  const [opened, setOpened] = useState<Job>();
  const uploads = useUploads((job) => setOpened((other) => other ?? job));
  const own = opened && uploads.all.find(({ job }) => job?.id === opened.id);
  const sound = useMemo(() => own && soundOfFile(own.file), [own]);
  const listed = uploads.all.filter(({ isDismissed }) => !isDismissed);

  const open = ({ id }: Job) => attempt(async () => setOpened(await api.getJob(id)));

  /** What was open stays in the list, and the first new result takes its place. */
  function add(file: File): void {
    setOpened(undefined);
    uploads.add(file);
  }

  function close(): void {
    setOpened(undefined);
    if (own) void uploads.dismiss(own);
  }

  function forget({ id }: Job): void {
    const upload = uploads.all.find(({ stage, job }) => stage === 'over' && job?.id === id);
    if (upload) void uploads.dismiss(upload);
  }

  const isOver = useDrops(({ recordings, transcripts: [transcript] }) => {
    const isStray = transcript && (recordings.length > 0 || !shownTranscriptCard());
    if (recordings.length === 0 && !isStray) return;
    location.hash = '#files';
    for (const file of recordings) add(file);
    void attempt(async () => {
      if (isStray) throw new Error(`${transcript.name} is a transcript. Drop it once its recording is open.`);
    });
  });

  return (
    <>
      <div class="row toolbar">
        <FileButton primary multiple onFile={add}>
          Choose recordings
        </FileButton>
        <button type="button" onClick={() => attempt(async () => add(await fetchSample()))}>
          Open the sample
        </button>
        <Options forFiles />
      </div>
      <Problem text={problem} />
      {listed.some((upload) => upload !== own) && (
        <section class="card" aria-label="Your recordings">
          <Reconnecting when={listed.some(({ isAway, stage }) => isAway && stage !== 'over')} />
          <ul class="list uploads">
            {listed.map((upload) => (
              <UploadRow
                key={upload.key}
                upload={upload}
                onOpen={upload === own ? undefined : open}
                onDismiss={() => attempt(() => uploads.dismiss(upload))}
              />
            ))}
          </ul>
        </section>
      )}
      {opened?.result ? (
        <>
          <Notice text={own?.notice} />
          <Recording
            key={opened.id}
            name={jobName(opened)}
            result={opened.result}
            stored={storedJob(api, opened.id)}
            sound={sound}
            onAgain={own && (() => add(own.file))}
            onClose={close}
          />
        </>
      ) : (
        <>
          <div class={`card empty drop ${isOver ? 'over' : ''}`}>
            <h2>Drop recordings here</h2>
            <p class="hint">Audio or video. The service deletes each as soon as its speakers are found.</p>
          </div>
          {isShown && listed.every(({ stage }) => stage === 'over') && <EarlierJobs onOpen={open} onErased={forget} />}
        </>
      )}
    </>
  );
}

interface UploadRowProps {
  upload: Upload;
  onOpen?: (job: Job) => void;
  onDismiss(): void;
}

function UploadRow({ upload: { file, stage, job, problem }, onOpen, onDismiss }: UploadRowProps): JSX.Element {
  const state = job ? stateOf(job) : stage === 'waiting' ? 'Waiting to be uploaded' : 'Uploading';
  const failure = problem ?? (stage === 'over' && !job?.result ? state : undefined);
  const dismissal = stage === 'over' ? 'Dismiss' : 'Cancel';
  return (
    <li>
      <div>
        <h3>{file.name}</h3>
        <Problem text={failure} />
        {!failure && <p class="hint">{job?.result ? count(job.result.speakers.length, 'speaker') : state}</p>}
        {stage !== 'over' &&
          (job?.progress ? <progress aria-label={state} value={job.progress} /> : <progress aria-label={state} />)}
      </div>
      {job?.result && onOpen && (
        <button type="button" aria-label={`Open ${file.name}`} onClick={() => onOpen(job)}>
          Open
        </button>
      )}
      <button type="button" aria-label={`${dismissal} ${file.name}`} onClick={onDismiss}>
        {dismissal}
      </button>
    </li>
  );
}

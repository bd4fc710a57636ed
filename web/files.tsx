import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Job } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { FileButton, Options, Problem } from './controls.js';
import { EarlierJobs } from './earlier-jobs.js';
import { type Finished, Recording } from './recording.js';
import { optionsOf, useService } from './service.js';
import { fetchSample } from './sources.js';

export function Files({ isShown }: { isShown: boolean }): JSX.Element {
  const service = useService();
  const { problem, busy, attempt } = useAttempts();
  const [pending, setPending] = useState<{ name: string; job?: Job }>();
  const [finished, setFinished] = useState<Finished>();
  const [isOver, setIsOver] = useState(false);
  const running = useRef<AbortController>(undefined);

  async function diarize(file: File): Promise<void> {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    setFinished(undefined);
    setPending({ name: file.name });
    const { id } = await service.api.createJob(file, optionsOf(service), { signal });
    try {
      const onProgress = (job: Job) => setPending({ name: file.name, job });
      setFinished({ id, name: file.name, file, result: await service.api.waitForResult(id, { signal, onProgress }) });
    } finally {
      if (signal.aborted) await service.api.deleteJob(id);
    }
  }

  const open = (file: File) => attempt(() => diarize(file));

  // On the whole window, since a browser leaves the page for a file that is dropped beside the target.
  useEffect(() => {
    const gone = new AbortController();
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setIsOver(event.type === 'dragover');
      const [file] = event.type === 'drop' ? event.dataTransfer.files : [];
      if (!file) return;
      location.hash = '#files';
      void open(file);
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: gone.signal });
    return () => gone.abort();
  });

  const job = pending?.job;
  const stage = job ? (job.status === 'queued' ? 'Waiting for its turn' : 'Finding the speakers') : 'Uploading';
  return (
    <>
      <div class="row toolbar">
        <FileButton primary onFile={open}>
          Choose a recording
        </FileButton>
        <button type="button" onClick={() => attempt(async () => diarize(await fetchSample()))}>
          Open the sample
        </button>
        <Options disabled={busy} />
      </div>
      <Problem text={problem} />
      {finished ? (
        <Recording key={finished.id} {...finished} onAgain={open} onClose={() => setFinished(undefined)} />
      ) : busy && pending ? (
        <div class="card empty">
          <h2>{pending.name}</h2>
          {job?.progress ? <progress aria-label={stage} value={job.progress} /> : <progress aria-label={stage} />}
          <p class="hint" role="status">
            {stage}…
          </p>
          <button type="button" onClick={() => running.current?.abort()}>
            Cancel
          </button>
        </div>
      ) : (
        <div class={`card empty drop ${isOver ? 'over' : ''}`}>
          <h2>Drop a recording here</h2>
          <p class="hint">Audio or video. The service deletes it as soon as the speakers are found.</p>
        </div>
      )}
      {isShown && !finished && !busy && <EarlierJobs onOpen={setFinished} />}
    </>
  );
}

import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Speaker } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import type { Span } from '../src/timeline/segment.js';
import { useAttempts } from './attempts.js';
import { FileButton, Problem } from './controls.js';
import { Downloads, saveFile } from './downloads.js';
import { speakerName, withoutExtension } from './format.js';
import { colourClass } from './lanes.js';
import { useService } from './service.js';

const formatNames = { text: 'Text', vtt: 'VTT', srt: 'SRT', json: 'JSON' };

interface Turn extends Span {
  speaker: string | null;
  text: string;
}

interface TranscriptProps {
  job: string;
  speakers: readonly Speaker[];
  onPlay?: (span: Span) => void;
}

export function Transcript({ job, speakers, onPlay }: TranscriptProps): JSX.Element {
  const { api } = useService();
  const { problem, busy, attempt } = useAttempts();
  const [transcript, setTranscript] = useState<{ file: File; turns: Turn[] }>();
  const play = useRef(onPlay);
  play.current = onPlay;

  async function add(file: File): Promise<void> {
    // As subtitles, a transcript of any shape is cut wherever the speaker changes; as JSON, those cues are easy to read.
    const subtitles = await api.labelTranscript(job, file, 'vtt');
    const { segments }: { segments: Turn[] } = JSON.parse(await api.labelTranscript(job, subtitles, 'json'));
    setTranscript({ file, turns: joinTurns(segments) });
  }

  async function download(file: File, format: keyof typeof formatNames): Promise<void> {
    const name = `${withoutExtension(file.name)}.speakers.${format === 'text' ? 'txt' : format}`;
    saveFile(name, await api.labelTranscript(job, file, format));
  }

  // Thousands of turns must not be laid out again at each step of the playhead.
  const list = useMemo(
    () =>
      transcript?.turns.map((turn, index) => (
        <li key={index} class={colourClass(speakers, turn.speaker)}>
          <h3>{speakerName(speakers.find(({ id }) => id === turn.speaker) ?? { id: 'Unknown' })}</h3>
          <button
            type="button"
            class="quiet"
            aria-label={`Play from ${clock(turn.start)}`}
            disabled={!play.current}
            onClick={() => play.current?.(turn)}
          >
            {clock(turn.start)}
          </button>
          <p>{turn.text}</p>
        </li>
      )),
    [transcript, speakers],
  );

  return (
    <div class="card">
      <div class="row status">
        <h2>Transcript</h2>
        <FileButton disabled={busy} onFile={(file) => attempt(() => add(file))}>
          Add a transcript
        </FileButton>
      </div>
      <Problem text={problem} />
      {transcript ? (
        <>
          <ol class="turns">{list}</ol>
          <Downloads
            title="Download with speakers"
            formats={formatNames}
            busy={busy}
            onChoose={(format) => attempt(() => download(transcript.file, format))}
          />
        </>
      ) : (
        <p class="hint">Add SRT, WebVTT or Whisper's JSON to read it by speaker.</p>
      )}
    </div>
  );
}

function joinTurns(cues: readonly Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const cue of cues) {
    const last = turns.at(-1);
    if (last?.speaker === cue.speaker) Object.assign(last, { end: cue.end, text: `${last.text} ${cue.text}` });
    else turns.push({ ...cue });
  }
  return turns;
}

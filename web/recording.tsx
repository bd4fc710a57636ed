import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type ExportFormat, type Result, Timeline } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { useAttempts } from './attempts.js';
import { clearSpeech } from './clear-speech.js';
import { Problem, Warnings } from './controls.js';
import { Downloads, saveFile } from './downloads.js';
import { count, withoutExtension } from './format.js';
import { Lanes } from './lanes.js';
import { PlayerButtons, Stage } from './playback.js';
import { usePlayer } from './player.js';
import { enrolVoice, useService } from './service.js';
import { Transcript } from './transcript.js';

const exportNames: Record<ExportFormat, string> = {
  json: 'JSON',
  rttm: 'RTTM',
  vtt: 'VTT',
  srt: 'SRT',
  csv: 'CSV',
  textgrid: 'TextGrid',
  text: 'Text',
};

export interface Finished {
  id: string;
  name: string;
  /** An earlier job has none, since the service keeps no audio. */
  file?: File;
  result: Result;
}

interface RecordingProps extends Finished {
  onAgain(file: File): void;
  onClose(): void;
}

/** A finished job: its lanes, downloads and transcript, and with its file the waveform and sound too. */
export function Recording({ id, name, file, result, onAgain, onClose }: RecordingProps): JSX.Element {
  const service = useService();
  const { api } = service;
  const { problem, busy, attempt } = useAttempts();
  const player = usePlayer(file, Math.max(result.duration, 0.1));
  const [speakers, setSpeakers] = useState(result.speakers);
  const timeline = useMemo(() => {
    const whole = new Timeline();
    whole.replace(0, Infinity, result.segments);
    return whole;
  }, [result]);

  async function enrol(recording: File, speaker: string, given: string): Promise<void> {
    const { excerptOf } = await import('./decode.js');
    const stored = await enrolVoice(service, given, await excerptOf(recording, clearSpeech(timeline, speaker)));
    setSpeakers((all) => all.map((one) => (one.id === speaker ? { ...one, name: stored } : one)));
  }

  async function download(format: ExportFormat): Promise<void> {
    const extension = { textgrid: 'TextGrid', text: 'txt' }[format as string] ?? format;
    saveFile(`${withoutExtension(name)}.${extension}`, await api.exportResult(id, format));
  }

  const speaking = player.playing ? timeline.segments(player.seconds, player.seconds + 0.01) : [];
  const canName = file && result.produced_by.options.group;
  const lanes = (
    <Lanes
      speakers={speakers}
      segments={result.segments}
      view={player.view}
      playhead={file && player.seconds}
      speaking={speaking.map(({ speaker }) => speaker)}
      onPlay={file && player.play}
      onName={canName ? (speaker, given) => attempt(() => enrol(file, speaker, given)) : undefined}
    />
  );
  return (
    <>
      <div class="card">
        <div class="row status">
          <h2>
            {name} <span class="hint">{speakers.length ? count(speakers.length, 'speaker') : 'Nobody speaks'}</span>
          </h2>
          <span class="time">
            {file && `${clock(player.seconds)} / `}
            {clock(result.duration)}
          </span>
          {file && <PlayerButtons player={player} />}
          <button type="button" onClick={onClose}>
            Close
          </button>
        </div>
        {file ? <Stage player={player}>{lanes}</Stage> : lanes}
        {!file && <p class="hint">The service keeps no audio, so an earlier job cannot be played.</p>}
        <Warnings result={result} />
        <Problem text={problem ?? player.problem} />
        {file && speakers !== result.speakers && (
          <p class="row hint" role="status">
            The voice is remembered. Downloads get the name when you
            <button type="button" class="quiet" onClick={() => onAgain(file)}>
              run this recording again
            </button>
          </p>
        )}
        <Downloads
          title="Download"
          formats={exportNames}
          busy={busy}
          onChoose={(format) => attempt(() => download(format))}
        >
          <button type="button" class="quiet last" onClick={() => attempt(() => api.deleteJob(id).then(onClose))}>
            Erase from the service
          </button>
        </Downloads>
      </div>
      <Transcript job={id} speakers={speakers} onPlay={file && player.play} />
    </>
  );
}

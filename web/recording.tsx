import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type ExportFormat, type Result, type Speaker, Timeline } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { enrolVoice } from './choices.js';
import { clearSpeech } from './clear-speech.js';
import { Problem, Warnings } from './controls.js';
import { Downloads, saveFile } from './downloads.js';
import { count, withoutExtension } from './format.js';
import { Lanes } from './lanes.js';
import { Naming } from './naming.js';
import { usePlayer } from './player.js';
import { useService } from './service.js';
import type { Sound } from './sound.js';
import type { Stored } from './stored.js';
import { Transcript } from './transcript.js';
import { Transport } from './transport.js';
import { useGestures, useView } from './view.js';

const exportNames: Record<ExportFormat, string> = {
  json: 'JSON',
  rttm: 'RTTM',
  vtt: 'VTT',
  srt: 'SRT',
  csv: 'CSV',
  textgrid: 'TextGrid',
  text: 'Text',
};

interface RecordingProps {
  name: string;
  result: Result;
  /** A session that was cut off has only the labels that reached this page. */
  stored?: Stored;
  /** An earlier job has none, since the service keeps no audio. */
  sound?: Sound;
  onAgain?: () => void;
  onClose(): void;
}

/** A finished job or session: its lanes, downloads and transcript, and its sound if this tab has that. */
export function Recording({ name, result: first, stored, sound, onAgain, onClose }: RecordingProps): JSX.Element {
  const service = useService();
  const { problem, busy, attempt } = useAttempts();
  // Everything below is drawn from this, so a change to it reaches the lanes, the totals and the transcript.
  const [result, setResult] = useState(first);
  const [enrolledIn, setEnrolledIn] = useState<string>();
  const duration = Math.max(result.duration, 0.1);
  const view = useView(duration);
  const gestures = useGestures(view);
  const player = usePlayer(sound);
  const timeline = useMemo(() => {
    const whole = new Timeline();
    whole.replace(0, Infinity, result.segments);
    return whole;
  }, [result.segments]);

  async function enrol(from: Sound, id: string, given: string): Promise<void> {
    const name = await enrolVoice(service, given, await from.excerpt(clearSpeech(timeline, id, from.keptFrom)));
    setResult((old) => ({ ...old, speakers: old.speakers.map((one) => (one.id === id ? { ...one, name } : one)) }));
    setEnrolledIn(service.choices.group);
  }

  async function download(format: ExportFormat): Promise<void> {
    const extension = { textgrid: 'TextGrid', text: 'txt' }[format as string] ?? format;
    const text = stored && format !== 'json' ? await stored.export(format) : `${JSON.stringify(result, null, 2)}\n`;
    saveFile(`${withoutExtension(name)}.${extension}`, text);
  }

  async function erase(from: Stored): Promise<void> {
    if (confirm(`Erase the labels of ${name} from the service? This cannot be undone.`))
      await from.erase().then(onClose);
  }

  const actions = ({ id, name }: Speaker) =>
    sound && <Naming name={name} onName={(given) => attempt(() => enrol(sound, id, given))} />;
  const speaking = player?.playing ? timeline.segments(player.seconds, player.seconds + 0.01) : [];
  const found = result.speakers.length;
  return (
    <div class="recording">
      <div class="card top">
        <div class="row status">
          <h2>
            {name} <span class="hint">{found ? count(found, 'speaker') : 'Nobody speaks'}</span>
          </h2>
          <button type="button" onClick={onClose}>
            Close
          </button>
        </div>
        <Warnings result={result} />
      </div>
      <Transport {...{ duration, view, player }} file={sound?.file} />
      <div class="card bottom">
        <div class="surface" {...gestures}>
          <Lanes
            labels={result}
            view={view}
            playhead={player?.seconds}
            speaking={speaking.map(({ speaker }) => speaker)}
            onChoose={player && ((segment) => player.play(segment))}
            actions={actions}
          />
        </div>
        {!sound && <p class="hint">The service keeps no audio, so an earlier job cannot be played.</p>}
        <Problem text={problem ?? player?.problem} />
        {enrolledIn && (
          <p class="row hint" role="status">
            The voice is remembered in the group {enrolledIn}.
            {onAgain && (
              <button type="button" class="quiet" onClick={onAgain}>
                Run this recording again
              </button>
            )}
          </p>
        )}
        <Downloads
          title={stored ? 'Download' : 'Download the labels so far'}
          formats={stored ? exportNames : { json: exportNames.json }}
          busy={busy}
          onChoose={(format) => attempt(() => download(format))}
        >
          {stored && (
            <button type="button" class="quiet last" onClick={() => attempt(() => erase(stored))}>
              Erase from the service
            </button>
          )}
        </Downloads>
      </div>
      {stored && <Transcript {...{ stored, result, player }} />}
    </div>
  );
}

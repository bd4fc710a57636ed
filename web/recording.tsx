import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import {
  type Edit,
  type ExportFormat,
  type Result,
  type Segment,
  type Speaker,
  Timeline,
} from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { clearSpeech } from './clear-speech.js';
import { Notice, Problem, Warnings } from './controls.js';
import { useCorrections } from './corrections.js';
import { Downloads, saveFile } from './downloads.js';
import type { Enrolled } from './enrolment.js';
import { count, withoutExtension } from './format.js';
import { LaneActions } from './lane-actions.js';
import { Lanes, useLooks } from './lanes.js';
import { usePlayer } from './player.js';
import { Selection } from './selection.js';
import type { Sound } from './sound.js';
import type { Stored } from './stored.js';
import { Transcript } from './transcript.js';
import { Transport } from './transport.js';
import { Undo } from './undo.js';
import { useGestures, useView } from './view.js';

const CHANGED_ELSEWHERE = 'This result has been changed elsewhere. You now see that version.';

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

/** A finished job or session: its lanes, corrections, downloads and transcript, and its sound if this tab has that. */
export function Recording({ name, result: first, stored, sound, onAgain, onClose }: RecordingProps): JSX.Element {
  const { problem, busy, attempt } = useAttempts();
  const fetching = useAttempts();
  const corrections = useCorrections(first, stored);
  const { result, steps } = corrections;
  const looks = useLooks(result);
  const [stretch, setStretch] = useState<Segment>();
  const [enrolled, setEnrolled] = useState<Enrolled>();
  const surface = useRef<HTMLDivElement>(null);
  const duration = Math.max(result.duration, 0.1);
  const view = useView(duration);
  const gestures = useGestures(view);
  const player = usePlayer(sound);
  const timeline = useMemo(() => {
    const whole = new Timeline();
    whole.replace(0, Infinity, result.segments);
    return whole;
  }, [result.segments]);

  // A correction may remove the control that made it, and someone at a keyboard must not lose their place.
  const hasActed = useRef(false);
  useLayoutEffect(() => {
    if (hasActed.current && document.activeElement === document.body) surface.current?.focus({ preventScroll: true });
  }, [result, stretch]);

  async function correct(change: Promise<void>): Promise<void> {
    hasActed.current = true;
    await change;
    setStretch(undefined);
  }

  function edit(edits: Edit[]): Promise<void> {
    return correct(corrections.edit(edits));
  }

  function choose(segment: Segment): void {
    hasActed.current = true;
    setStretch(segment);
    void player?.play(segment);
  }

  async function onEnrolled(news: Enrolled): Promise<void> {
    setEnrolled(news);
    await corrections.refresh();
  }

  async function download(format: ExportFormat): Promise<void> {
    const extension = { textgrid: 'TextGrid', text: 'txt' }[format as string] ?? format;
    // What is saved must be what is on screen.
    await corrections.refresh();
    const text =
      stored && format !== 'json' ? await stored.export(format) : `${JSON.stringify(corrections.result, null, 2)}\n`;
    saveFile(`${withoutExtension(name)}.${extension}`, text);
  }

  async function erase(from: Stored): Promise<void> {
    if (confirm(`Erase the labels of ${name} from the service? This cannot be undone.`))
      await from.erase().then(onClose);
  }

  function actions(speaker: Speaker): JSX.Element {
    const voice = {
      kept: stored && { ...stored.of, speaker: speaker.id },
      recording: sound && (() => sound.excerpt(clearSpeech(result.segments, speaker.id, sound.keptFrom))),
    };
    return <LaneActions {...{ speaker, looks, voice, attempt, onEnrolled }} speakers={result.speakers} onEdit={edit} />;
  }

  const overlay = ({ id }: Speaker) =>
    stretch?.speaker === id && (
      <Selection
        {...{ stretch, duration, view, looks }}
        hasSpeech={timeline.segments(stretch.start, stretch.end).some(({ speaker }) => speaker === id)}
        onChange={setStretch}
        onEdit={(assignment) => busy || attempt(() => edit([assignment]))}
        onPlay={player && (() => player.play(stretch))}
      />
    );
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
      <Transport {...{ duration, view, player }} file={sound?.file}>
        {steps > 0 && <Undo steps={steps} onUndo={(back) => attempt(() => correct(corrections.undo(back)))} />}
        <Problem text={problem} />
        <Notice text={corrections.isChangedElsewhere ? CHANGED_ELSEWHERE : undefined} />
        {enrolled && (
          <p class="row notice" role="status">
            {enrolled.news} {enrolled.warning}
            {onAgain && (
              <button type="button" class="quiet" onClick={onAgain}>
                Run this recording again
              </button>
            )}
            <button type="button" class="quiet last" onClick={() => setEnrolled(undefined)}>
              Dismiss
            </button>
          </p>
        )}
      </Transport>
      <div class="card bottom" aria-busy={busy}>
        <div ref={surface} class="surface" tabIndex={-1} {...gestures}>
          <Lanes
            labels={result}
            view={view}
            playhead={player?.seconds}
            speaking={speaking.map(({ speaker }) => speaker)}
            onChoose={choose}
            onDrag={setStretch}
            overlay={overlay}
            actions={actions}
          />
        </div>
        <p class="hint">
          {found > 0 && 'To give speech to someone else, choose a segment or drag the mouse along a lane. '}
          {!sound && 'The service keeps no audio, so an earlier job cannot be played.'}
        </p>
        <Problem text={fetching.problem ?? player?.problem} />
        <Downloads
          title={stored ? 'Download' : 'Download the labels so far'}
          formats={stored ? exportNames : { json: exportNames.json }}
          busy={fetching.busy}
          onChoose={(format) => fetching.attempt(() => download(format))}
        >
          {stored && (
            <button type="button" class="quiet last" onClick={() => fetching.attempt(() => erase(stored))}>
              Erase from the service
            </button>
          )}
        </Downloads>
      </div>
      {stored && <Transcript {...{ stored, result, player }} />}
    </div>
  );
}

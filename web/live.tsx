import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Speaker } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { useAttempts } from './attempts.js';
import { clearSpeech } from './clear-speech.js';
import { Notice, Problem, Reconnecting } from './controls.js';
import { Ruler } from './drawing.js';
import type { Enrolled } from './enrolment.js';
import { LaneActions } from './lane-actions.js';
import { Lanes, useLooks } from './lanes.js';
import { useAskBeforeLeaving } from './leaving.js';
import { LiveSession } from './live-session.js';
import { Options } from './options.js';
import { usePlayer } from './player.js';
import { Recording } from './recording.js';
import { useService } from './service.js';

/** The view starts this wide, grows with the session, and from the second width on it scrolls. */
const NARROWEST_VIEW_SECONDS = 30;
const WIDEST_VIEW_SECONDS = 120;

const TITLE = document.title;

export function Live({ isShown }: { isShown: boolean }): JSX.Element {
  const service = useService();
  const [session, setSession] = useState<LiveSession>();
  const [, redraw] = useState({});
  const running = session?.stage === 'over' ? undefined : session;
  const start = (input: LiveSession['input']) => setSession(new LiveSession(service, input, () => redraw({})));
  const close = () => setSession(undefined);
  useAskBeforeLeaving(Boolean(running));
  useLayoutEffect(() => () => session?.abandon(), [session]);
  return (
    <>
      {running?.isMicrophoneOn && <MicrophoneOn onStop={() => running.stop()} />}
      <div class="page" hidden={!isShown}>
        <div class="row toolbar">
          <button
            type="button"
            class={running ? 'stop' : 'primary'}
            onClick={() => (running ? running.stop() : start('sample'))}
          >
            {running ? (running.stage === 'finishing' ? 'Stop waiting' : 'Stop') : 'Play the sample'}
          </button>
          <button type="button" disabled={Boolean(running)} onClick={() => start('microphone')}>
            Use the microphone
          </button>
          <Options disabled={Boolean(running)} />
        </div>
        <Problem text={session?.problem} />
        <Notice text={session?.notice} />
        {running ? (
          <Running session={running} />
        ) : session?.result ? (
          <Recording
            name="session"
            result={session.result}
            stored={session.stored}
            sound={session.tape}
            onClose={close}
          />
        ) : (
          <div class="card empty">
            <img src="assets/icon.svg" alt="" width="56" height="56" />
            <h2>See who speaks, as they speak</h2>
            <p class="hint">
              Play the sample, or talk with someone near the microphone. Each voice gets a lane of its own.
            </p>
          </div>
        )}
      </div>
    </>
  );
}

/** Shown on every page, and in the tab's title. */
function MicrophoneOn({ onStop }: { onStop(): void }): JSX.Element {
  useEffect(() => {
    document.title = `● Microphone on · ${TITLE}`;
    return () => {
      document.title = TITLE;
    };
  }, []);
  return (
    <p class="row microphone" role="status">
      The microphone is on
      <button type="button" onClick={onStop}>
        Turn it off
      </button>
    </p>
  );
}

function Running({ session }: { session: LiveSession }): JSX.Element {
  const { problem, attempt } = useAttempts();
  const [enrolled, setEnrolled] = useState<Enrolled>();
  const { stage, labels, speaking, tape, isReconnecting } = session;
  const looks = useLooks(labels);
  const player = usePlayer(tape);
  useEffect(() => session.source?.mute?.(Boolean(player?.playing)), [player?.playing]);

  function actions(speaker: Speaker): JSX.Element {
    return (
      <LaneActions
        {...{ speaker, looks, attempt }}
        speakers={labels.speakers}
        voice={{ recording: tape && (() => tape.excerpt(clearSpeech(labels.segments, speaker.id, tape.keptFrom))) }}
        onEdit={(edits) => session.edit(edits)}
        onEnrolled={setEnrolled}
      />
    );
  }

  const seconds = tape?.seconds ?? 0;
  const view = {
    start: Math.max(0, seconds - WIDEST_VIEW_SECONDS),
    end: Math.max(NARROWEST_VIEW_SECONDS, seconds + 1),
  };
  const listening = session.isLearning ? 'Learning the voices. Labels come later…' : 'Listening…';
  const state = { starting: 'Starting…', listening, finishing: 'Waiting for the last labels…', over: '' }[stage];
  return (
    <div class="card">
      <Reconnecting when={isReconnecting} />
      <div class="row status">
        <h2>
          {speaking.length === 0 && <span class="hint">{state}</span>}
          {speaking.map((id) => (
            <span key={id} class={`now ${looks.get(id)?.colour}`}>
              {looks.get(id)?.name}
            </span>
          ))}
        </h2>
        {player?.playing && (
          <button type="button" class="quiet" onClick={() => player.pause()}>
            Pause
          </button>
        )}
        <meter aria-label="Sound level" value={session.level} />
        <span class="time">{clock(seconds)}</span>
      </div>
      <Ruler view={view} />
      <Lanes
        labels={labels}
        speaking={speaking}
        view={view}
        playhead={player?.playing ? player.seconds : seconds}
        onChoose={(segment) => player?.play(segment)}
        actions={actions}
      />
      <Problem text={problem ?? player?.problem} />
      <Notice text={enrolled?.warning} />
      {enrolled && (
        <p class="hint" role="status">
          {enrolled.news}
        </p>
      )}
    </div>
  );
}

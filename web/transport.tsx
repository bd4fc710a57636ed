import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { clock } from '../src/timeline/clock.js';
import type { Span } from '../src/timeline/segment.js';
import { peaksOf } from './decode.js';
import { Drawing, Playhead, Ruler } from './drawing.js';
import type { Player } from './player.js';
import { secondsAt, shareAlong, useGestures, type View } from './view.js';

const BAR_PIXELS = 3;
/** Where in the view the playhead is put when it has left it. */
const MARGIN = 0.05;

interface TransportProps {
  duration: number;
  view: View;
  player: Player | undefined;
  file: File | undefined;
  /** What else must stay in sight. */
  children?: ComponentChildren;
}

/** The buttons, waveform and ruler, which stay in sight above the lanes. */
export function Transport({ duration, view, player, file, children }: TransportProps): JSX.Element {
  const gestures = useGestures(view);
  const width = view.end - view.start;
  const place = shareAlong(view, player?.seconds ?? Number.NaN);
  const isInView = place >= 0 && place <= 1;
  const anchor = isInView ? place : 0.5;

  // The view follows a playhead that runs or jumps out of it, but not one that the user has moved away from.
  const before = useRef(0);
  useLayoutEffect(() => {
    if (!player) return;
    const wasInView = before.current >= view.start && before.current <= view.end;
    const hasJumped = Math.abs(player.seconds - before.current) > 1;
    if (!isInView && player.playing && (wasInView || hasJumped)) view.pan(place - MARGIN);
    before.current = player.seconds;
  }, [player?.seconds]);

  return (
    <div class="transport">
      <div class="row">
        {player && (
          <button type="button" class="play" onClick={() => player.toggle(duration)}>
            {player.playing ? 'Pause' : 'Play'}
          </button>
        )}
        <span class="time">
          {player && `${clock(player.seconds)} / `}
          {clock(duration)}
        </span>
        <button type="button" class="last" aria-label="Zoom out" onClick={() => view.zoom(1 / 2, anchor)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => view.zoom(2, anchor)}>
          +
        </button>
        <button type="button" onClick={() => view.zoom(0, 0)}>
          Fit
        </button>
      </div>
      {children}
      <input
        type="range"
        aria-label="Move along the recording"
        aria-valuetext={`${clock(view.start)} to ${clock(view.end)}`}
        disabled={width > duration - 0.01}
        step="any"
        max={duration - width}
        value={view.start}
        onInput={({ currentTarget }) => view.pan(shareAlong(view, currentTarget.valueAsNumber))}
      />
      <div class="surface" {...gestures}>
        {file && player && <Waveform {...{ file, duration, view, player }} />}
        <Ruler view={view} />
      </div>
    </div>
  );
}

function Waveform({ file, duration, view, player }: TransportProps & { file: File; player: Player }): JSX.Element {
  const [peaks, setPeaks] = useState<Float32Array | null>();
  const [progress, setProgress] = useState(0);
  useEffect(() => {
    const gone = new AbortController();
    peaksOf(file, duration, gone.signal, setProgress).then(setPeaks, () => setPeaks(null));
    return () => gone.abort();
  }, [file, duration]);

  function draw(pen: CanvasRenderingContext2D, all: Float32Array, { start, end }: Span, width: number, height: number) {
    const indexAt = (x: number) => Math.floor(((start + ((end - start) * x) / width) * all.length) / duration);
    for (let x = 0; x < width; x += BAR_PIXELS) {
      const peak = all.subarray(indexAt(x), indexAt(x + BAR_PIXELS) + 1).reduce((a, b) => Math.max(a, b), 0);
      const length = Math.max(1, peak * height);
      pen.fillRect(x, (height - length) / 2, BAR_PIXELS - 1, length);
    }
  }

  return (
    <button
      type="button"
      class="waveform"
      aria-label="Go to a time"
      tabIndex={-1}
      onClick={(event) => (event.detail ? player.seek(secondsAt(view, event), duration) : player.toggle(duration))}
    >
      {peaks && <Drawing data={peaks} view={view} draw={draw} />}
      {peaks === undefined && <progress aria-label="Reading the waveform" value={progress} />}
      {peaks === null && <span class="hint">This browser cannot draw the waveform of this file.</span>}
      <Playhead view={view} seconds={player.seconds} />
    </button>
  );
}

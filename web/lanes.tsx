import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Segment, Speaker } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import type { Span } from '../src/timeline/segment.js';
import { type TalkTime, talkTimes } from '../src/timeline/talk-time.js';
import { count, speakerName } from './format.js';
import { Naming } from './naming.js';

const COLOURS = 7;
const TICK_STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
/** As many as a phone has room for. */
const MAX_TICKS = 7;
/** How far from a thin segment a click may fall. */
const REACH_PIXELS = 6;

interface LanesProps {
  /** In order of creation, those who were merged away included, so that nobody's colour changes. */
  speakers: readonly Speaker[];
  segments: readonly Segment[];
  view: Span;
  playhead: number | undefined;
  speaking: readonly string[];
  onPlay?: (segment: Segment) => void;
  onName?: (id: string, name: string) => void;
}

export function colourClass(speakers: readonly Speaker[], id: string | null): string {
  const index = speakers.findIndex((speaker) => speaker.id === id);
  return index < 0 ? '' : `colour-${index % COLOURS}`;
}

/** A named row for each speaker, so that colour is never the only sign of who it is. */
export function Lanes(props: LanesProps): JSX.Element {
  const { speakers, segments, view } = props;
  const totals = useMemo(() => talkTimes(segments), [segments]);
  const tracks = useMemo(() => {
    const bySpeaker = new Map([...totals.keys()].map((id): [string, Segment[]] => [id, []]));
    for (const segment of segments) bySpeaker.get(segment.speaker)?.push(segment);
    return bySpeaker;
  }, [segments, totals]);
  const allSeconds = [...totals.values()].reduce((sum, { seconds }) => sum + seconds, 0);
  return (
    <div class="lanes">
      <Ruler view={view} />
      {speakers.map((speaker) => {
        const [talk, track] = [totals.get(speaker.id), tracks.get(speaker.id)];
        if (!talk || !track) return null;
        return <Lane key={speaker.id} {...props} {...{ speaker, talk, track }} share={talk.seconds / allSeconds} />;
      })}
    </div>
  );
}

function Ruler({ view }: { view: Span }): JSX.Element {
  const seconds = view.end - view.start;
  const step = TICK_STEPS_SECONDS.find((length) => seconds / length <= MAX_TICKS) ?? seconds;
  const ticks: number[] = [];
  // One at the very end would have no room for its label.
  for (let at = Math.ceil(view.start / step) * step; at < view.end - seconds / 16; at += step) ticks.push(at);
  return (
    <div class="ruler" aria-hidden="true">
      {ticks.map((at) => (
        <span key={at} style={{ left: percentAlong(view, at) }}>
          {clock(at)}
        </span>
      ))}
    </div>
  );
}

type LaneProps = LanesProps & { speaker: Speaker; talk: TalkTime; track: Segment[]; share: number };

function Lane({
  speakers,
  speaker,
  talk,
  track,
  share,
  view,
  playhead,
  speaking,
  onPlay,
  onName,
}: LaneProps): JSX.Element {
  const name = speakerName(speaker);
  const chosen = useRef(-1);

  function play(index: number): void {
    if (!track[index]) return;
    chosen.current = index;
    onPlay?.(track[index]);
  }

  function onClick({ clientX, detail, currentTarget }: MouseEvent & { currentTarget: Element }): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const secondsPerPixel = (view.end - view.start) / width;
    const at = view.start + (clientX - left) * secondsPerPixel;
    const near = (reach: number) => track.findIndex(({ start, end }) => start - reach <= at && at <= end + reach);
    // Enter and the space bar make a click that has no place.
    if (detail === 0) play(Math.max(0, chosen.current));
    else play(near(0) < 0 ? near(REACH_PIXELS * secondsPerPixel) : near(0));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { current } = chosen;
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: track.length - 1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    play(index);
  }

  const bars = (
    <>
      <Bars track={track} view={view} />
      {playhead !== undefined && <span class="playhead" style={{ left: percentAlong(view, playhead) }} />}
    </>
  );
  return (
    <section class={`lane ${colourClass(speakers, speaker.id)}`} aria-label={name}>
      <div class="lane-head">
        <h3>{name}</h3>
        {onName && <Naming name={speaker.name} onName={(given) => onName(speaker.id, given)} />}
        {speaking.includes(speaker.id) && <span class="badge">speaking</span>}
        <span class="talk">
          {clock(Math.round(talk.seconds))} · {count(talk.turns, 'turn')}
        </span>
        <span class="share" aria-hidden="true">
          <span style={{ width: `${100 * share}%` }} />
        </span>
        <b>{Math.round(100 * share)}%</b>
      </div>
      {onPlay ? (
        <button
          type="button"
          class="track"
          aria-label={`Hear ${name}; arrow keys step through segments`}
          onClick={onClick}
          onKeyDown={onKeyDown}
        >
          {bars}
        </button>
      ) : (
        <div class="track">{bars}</div>
      )}
    </section>
  );
}

/** A canvas the size of the view, so that a long recording costs no more to show than a short one. */
function Bars({ track, view: { start: from, end: to } }: { track: Segment[]; view: Span }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const pen = canvas.current?.getContext('2d');
    if (!pen) return;
    const height = pen.canvas.clientHeight;
    Object.assign(pen.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = getComputedStyle(pen.canvas).color;
    const scale = width / (to - from);
    for (const { start, end } of track) {
      if (end < from || start > to) continue;
      const [x, length] = [(start - from) * scale, (end - start) * scale];
      if (length < 4) {
        // However far out the view is, someone who says one word is still seen.
        pen.fillRect(x, 4, Math.max(1, length), height - 8);
        continue;
      }
      pen.beginPath();
      pen.roundRect(x, 4, length, height - 8, 4);
      pen.fill();
    }
  }, [track, from, to, width]);
  return <canvas ref={canvas} />;
}

function percentAlong({ start, end }: Span, seconds: number): string {
  return `${(100 * (seconds - start)) / (end - start)}%`;
}

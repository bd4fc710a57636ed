import type { ComponentChildren, JSX, TargetedPointerEvent } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { Segment, Speaker } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { labelsOf } from '../src/timeline/labels.js';
import type { Span } from '../src/timeline/segment.js';
import { type TalkTime, talkTimes } from '../src/timeline/talk-time.js';
import { Drawing, Playhead } from './drawing.js';
import { count } from './format.js';
import { secondsAt } from './view.js';

const COLOURS = 7;
/** A mouse that moves less than this while it is pressed has clicked. */
const DRAG_PIXELS = 5;

/** What the lanes show of a result or of a live session. */
export interface Labels {
  speakers: readonly Speaker[];
  segments: readonly Segment[];
}

/** How a speaker is shown wherever they appear. The name is the one that the downloads give them. */
export interface Look {
  name: string;
  colour: string;
}

/** The looks of those who speak. Each keeps their colour when others are merged away or added. */
export function useLooks({ speakers, segments }: Labels): Map<string, Look> {
  const colours = useRef(new Map<string, string>()).current;
  return useMemo(() => {
    const names = labelsOf({ speakers, segments });
    const looks = new Map<string, Look>();
    for (const { id } of speakers) {
      const [name, colour = `colour-${colours.size % COLOURS}`] = [names.get(id), colours.get(id)];
      colours.set(id, colour);
      if (name) looks.set(id, { name, colour });
    }
    return looks;
  }, [speakers, segments]);
}

export function SpeakerOptions({ looks, without }: { looks: Map<string, Look>; without?: string }): JSX.Element {
  const offered = [...looks].filter(([id]) => id !== without);
  return (
    <>
      {offered.map(([id, { name }]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </>
  );
}

interface LanesProps {
  labels: Labels;
  view: Span;
  playhead: number | undefined;
  speaking: readonly string[];
  /** Gets the segment that is clicked, or stepped to by keyboard. */
  onChoose(segment: Segment): void;
  /** Gets the stretch of a lane that the mouse is dragged over, as it grows. */
  onDrag?: (stretch: Segment) => void;
  /** What lies over a speaker's bars. */
  overlay?: (speaker: Speaker) => ComponentChildren;
  /** The controls beside a speaker's name. */
  actions?: (speaker: Speaker) => ComponentChildren;
}

/** A named row for each speaker, so that colour is never the only sign of who it is. */
export function Lanes(props: LanesProps): JSX.Element {
  const { speakers, segments } = props.labels;
  const looks = useLooks(props.labels);
  const totals = useMemo(() => talkTimes(segments), [segments]);
  const tracks = useMemo(() => {
    const bySpeaker = new Map([...totals.keys()].map((id): [string, Segment[]] => [id, []]));
    for (const segment of segments) bySpeaker.get(segment.speaker)?.push(segment);
    return bySpeaker;
  }, [segments, totals]);
  const allSeconds = [...totals.values()].reduce((sum, { seconds }) => sum + seconds, 0);
  return (
    <div class="lanes">
      {speakers.map((speaker) => {
        const [look, talk, track] = [looks.get(speaker.id), totals.get(speaker.id), tracks.get(speaker.id)];
        if (!look || !talk || !track) return null;
        const share = talk.seconds / allSeconds;
        return <Lane key={speaker.id} {...props} {...{ speaker, look, talk, track, share }} />;
      })}
    </div>
  );
}

type LaneProps = LanesProps & { speaker: Speaker; look: Look; talk: TalkTime; track: Segment[]; share: number };

function Lane(props: LaneProps): JSX.Element {
  const { speaker, look, talk, share, speaking, actions, overlay } = props;
  return (
    <section class={`lane ${look.colour}`} aria-label={look.name}>
      <div class="lane-head">
        <h3>{look.name}</h3>
        {speaker.channel !== undefined && <span class="hint">channel {speaker.channel + 1}</span>}
        {actions?.(speaker)}
        {speaking.includes(speaker.id) && <span class="badge">speaking</span>}
        <span class="talk">
          {clock(Math.round(talk.seconds))} · {count(talk.turns, 'turn')}
        </span>
        <span class="share" aria-hidden="true">
          <span style={{ width: `${100 * share}%` }} />
        </span>
        <b>{Math.round(100 * share)}%</b>
      </div>
      <div class="bars">
        <Track {...props} />
        {overlay?.(speaker)}
      </div>
    </section>
  );
}

function Track({ speaker, look, track, view, playhead, onChoose, onDrag }: LaneProps): JSX.Element {
  const chosen = useRef(-1);
  const press = useRef<{ x: number; seconds: number; isDrag: boolean }>(undefined);

  // An edit may have left the lane with fewer segments.
  const current = () => Math.min(chosen.current, track.length - 1);

  function choose(index: number): void {
    if (!track[index]) return;
    chosen.current = index;
    onChoose(track[index]);
  }

  function onPointerDown(event: TargetedPointerEvent<HTMLElement>): void {
    press.current = { x: event.clientX, seconds: secondsAt(view, event), isDrag: false };
    // A finger pans instead.
    if (event.pointerType === 'mouse' && event.button === 0) event.currentTarget.setPointerCapture(event.pointerId);
  }

  function onPointerMove(event: TargetedPointerEvent<HTMLElement>): void {
    const from = press.current;
    if (!onDrag || !from || event.pointerType !== 'mouse' || !event.currentTarget.hasPointerCapture(event.pointerId))
      return;
    const seconds = Math.max(view.start, Math.min(secondsAt(view, event), view.end));
    if (Math.abs(event.clientX - from.x) < DRAG_PIXELS) return;
    from.isDrag = true;
    onDrag({ speaker: speaker.id, start: Math.min(from.seconds, seconds), end: Math.max(from.seconds, seconds) });
  }

  function onClick(event: MouseEvent): void {
    if (event.detail > 0 && press.current?.isDrag) return;
    // Enter and the space bar make a click that has no place.
    choose(event.detail === 0 ? Math.max(0, current()) : nearest(track, secondsAt(view, event)));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const index = { ArrowLeft: current() - 1, ArrowRight: current() + 1, Home: 0, End: track.length - 1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose(index);
  }

  const label = `Segments of ${look.name}; arrow keys step through them`;
  return (
    <button type="button" class="track" aria-label={label} {...{ onClick, onKeyDown, onPointerDown, onPointerMove }}>
      <Drawing data={track} view={view} draw={drawBars} />
      <Playhead view={view} seconds={playhead} />
    </button>
  );
}

function nearest(track: readonly Span[], seconds: number): number {
  const distance = ({ start, end }: Span) => Math.max(start - seconds, seconds - end);
  return track.reduce((best, span, index) => (distance(span) < distance(track[best]) ? index : best), 0);
}

function drawBars(pen: CanvasRenderingContext2D, track: Segment[], view: Span, width: number, height: number): void {
  const scale = width / (view.end - view.start);
  for (const { start, end } of track) {
    if (end < view.start || start > view.end) continue;
    const [x, length] = [(start - view.start) * scale, (end - start) * scale];
    if (length < 4) {
      // However far out the view is, someone who says one word is still seen.
      pen.fillRect(x, 4, Math.max(1, length), height - 8);
      continue;
    }
    pen.beginPath();
    pen.roundRect(x, 4, length, height - 8, 4);
    pen.fill();
  }
}

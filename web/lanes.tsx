import type { ComponentChildren, JSX } from 'preact';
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

/** What the lanes show of a result or of a live session. */
export interface Labels {
  /** In order of creation. A live session keeps those who were merged away, so that nobody's colour changes. */
  speakers: readonly Speaker[];
  segments: readonly Segment[];
}

/** How a speaker is shown wherever they appear. The name is the one that the downloads give them. */
export interface Look {
  name: string;
  colour: string;
}

export function useLooks({ speakers, segments }: Labels): Map<string, Look> {
  return useMemo(() => {
    const names = labelsOf({ speakers, segments });
    return new Map(
      speakers.map(({ id }, index) => [id, { name: names.get(id) ?? id, colour: `colour-${index % COLOURS}` }]),
    );
  }, [speakers, segments]);
}

interface LanesProps {
  labels: Labels;
  view: Span;
  playhead: number | undefined;
  speaking: readonly string[];
  /** Gets the segment that is clicked, or stepped to by keyboard. */
  onChoose?: (segment: Segment) => void;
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
  const { speaker, look, talk, share, speaking, actions } = props;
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
      <Track {...props} />
    </section>
  );
}

function Track({ look, track, view, playhead, onChoose }: LaneProps): JSX.Element {
  const chosen = useRef(-1);

  function choose(index: number): void {
    if (!track[index]) return;
    chosen.current = index;
    onChoose?.(track[index]);
  }

  function onClick(event: MouseEvent): void {
    // Enter and the space bar make a click that has no place.
    choose(event.detail === 0 ? Math.max(0, chosen.current) : nearest(track, secondsAt(view, event)));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { current } = chosen;
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: track.length - 1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose(index);
  }

  const bars = (
    <>
      <Drawing data={track} view={view} draw={drawBars} />
      <Playhead view={view} seconds={playhead} />
    </>
  );
  if (!onChoose) return <div class="track">{bars}</div>;
  const label = `Hear ${look.name}; arrow keys step through segments`;
  return (
    <button type="button" class="track" aria-label={label} onClick={onClick} onKeyDown={onKeyDown}>
      {bars}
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

import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Edit, Segment } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { NEW_SPEAKER } from '../src/timeline/edits.js';
import type { Span } from '../src/timeline/segment.js';
import { type Look, SpeakerOptions } from './lanes.js';
import { shareAlong } from './view.js';

const NOBODY = '';
const SHORTEST_SECONDS = 0.05;
/** An arrow key moves an end by this share of the view, so zooming in makes it finer. */
const KEY_STEP = 0.01;
const KEY_STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10 };

interface SelectionProps {
  /** A stretch of one speaker's lane. */
  stretch: Segment;
  duration: number;
  view: Span;
  looks: Map<string, Look>;
  /** Whether the lane's speaker says anything in it. */
  hasSpeech: boolean;
  onChange(stretch: Segment | undefined): void;
  onEdit(edit: Edit): void;
  onPlay?: () => void;
}

/** The marked stretch on a lane, a handle at each end, and the bar that gives it to someone. */
export function Selection(props: SelectionProps): JSX.Element {
  const { stretch, view, onChange } = props;
  useLayoutEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent) => key === 'Escape' && onChange(undefined);
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [onChange]);
  const mark = useRef<HTMLDivElement>(null);
  // The bar must not come to lie on the lane that it is about.
  useLayoutEffect(() => void mark.current?.parentElement?.scrollIntoView({ block: 'nearest' }), []);
  const [from, to] = [stretch.start, stretch.end].map((at) => 100 * within(shareAlong(view, at), 0, 1));
  return (
    <>
      <div ref={mark} class="selection" style={{ left: `${from}%`, width: `${to - from}%` }}>
        <Handle {...props} side="start" />
        <Handle {...props} side="end" />
      </div>
      <Reassignment key={stretch.speaker} {...props} />
    </>
  );
}

function Handle({ stretch, duration, view, onChange, side }: SelectionProps & { side: keyof Span }): JSX.Element {
  const grip = useRef({ x: 0, seconds: 0 });
  const viewSeconds = view.end - view.start;
  const [least, most] =
    side === 'start' ? [0, stretch.end - SHORTEST_SECONDS] : [stretch.start + SHORTEST_SECONDS, duration];
  const moveTo = (seconds: number) => onChange({ ...stretch, [side]: within(seconds, least, most) });
  return (
    <span
      class={`handle ${side}`}
      role="slider"
      tabIndex={0}
      aria-label={side === 'start' ? 'Start of the stretch' : 'End of the stretch'}
      aria-valuemin={least}
      aria-valuemax={most}
      aria-valuenow={stretch[side]}
      aria-valuetext={fineClock(stretch[side])}
      onKeyDown={(event) => {
        const steps = KEY_STEPS[event.key];
        if (!steps) return;
        event.preventDefault();
        moveTo(stretch[side] + steps * KEY_STEP * viewSeconds);
      }}
      onPointerDown={(event) => {
        // Or a finger would pan the lanes as well.
        event.stopPropagation();
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = { x: event.clientX, seconds: within(stretch[side], view.start, view.end) };
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        const lane = currentTarget.hasPointerCapture(pointerId) && currentTarget.closest('.lane');
        if (lane) moveTo(grip.current.seconds + (viewSeconds * (clientX - grip.current.x)) / lane.clientWidth);
      }}
    />
  );
}

function Reassignment({ stretch, looks, hasSpeech, onChange, onEdit, onPlay }: SelectionProps): JSX.Element {
  const { start, end, speaker } = stretch;
  const [wantsWhole, setWantsWhole] = useState(false);
  const [chosen, setChosen] = useState<string>();
  const isWhole = wantsWhole || !hasSpeech;
  const offered = [...looks.keys(), NEW_SPEAKER, NOBODY].filter((id) => isWhole || id !== speaker);
  const to = offered.find((id) => id === chosen) ?? (isWhole ? speaker : offered[0]);
  function submit(event: Event): void {
    event.preventDefault();
    onEdit({ op: 'assign', start, end, speaker: to === NOBODY ? null : to, from: isWhole ? undefined : speaker });
  }
  return (
    <form
      class="row reassignment"
      aria-label="Reassign the stretch"
      onSubmit={submit}
      onPointerDown={(event) => event.stopPropagation()}
    >
      <span class="time">
        {fineClock(start)} to {fineClock(end)}
      </span>
      <label class="check">
        Give to
        <select value={to} onChange={(event) => setChosen(event.currentTarget.value)}>
          <SpeakerOptions looks={looks} without={isWhole ? undefined : speaker} />
          <option value={NEW_SPEAKER}>A new speaker</option>
          <option value={NOBODY}>Nobody</option>
        </select>
      </label>
      <button type="submit" class="primary">
        Reassign
      </button>
      <label class="check">
        <input type="checkbox" checked={isWhole} disabled={!hasSpeech} onChange={() => setWantsWhole(!wantsWhole)} />
        Pauses and other voices too
      </label>
      {onPlay && (
        <button type="button" class="quiet" onClick={onPlay}>
          Listen
        </button>
      )}
      <button type="button" class="quiet" onClick={() => onChange(undefined)}>
        Deselect
      </button>
    </form>
  );
}

function within(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

function fineClock(seconds: number): string {
  return `${clock(seconds)}.${Math.floor(10 * seconds) % 10}`;
}

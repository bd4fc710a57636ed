import { useRef, useState } from 'preact/hooks';
import type { Span } from '../src/timeline/segment.js';

const NARROWEST_VIEW_SECONDS = 5;
/** How far the wheel turns to zoom by a factor of two. */
const WHEEL_PIXELS_PER_DOUBLING = 150;

/** The part of a recording that is on screen. Places and distances are shares of its width. */
export interface View extends Span {
  zoom(factor: number, around: number): void;
  pan(distance: number): void;
}

export function useView(duration: number): View {
  const [span, setSpan] = useState<Span>({ start: 0, end: duration });
  function move(factor: number, around: number, distance: number): void {
    setSpan(({ start, end }) => {
      const width = Math.min(duration, Math.max(NARROWEST_VIEW_SECONDS, (end - start) / factor));
      const wanted = start + (end - start) * (around + distance) - width * around;
      const from = Math.max(0, Math.min(wanted, duration - width));
      return { start: from, end: from + width };
    });
  }
  return { ...span, zoom: (factor, around) => move(factor, around, 0), pan: (distance) => move(1, 0, distance) };
}

export function shareAlong({ start, end }: Span, seconds: number): number {
  return (seconds - start) / (end - start);
}

export function secondsAt({ start, end }: Span, event: MouseEvent): number {
  return start + (end - start) * placeOf(event.clientX, event);
}

/** The wheel and touch handlers for an element that is as wide as the view. */
export function useGestures(view: View) {
  const fingers = useRef(new Map<number, number>()).current;
  const lift = ({ pointerId }: PointerEvent) => void fingers.delete(pointerId);
  return {
    onWheel(event: WheelEvent): void {
      const { clientX, deltaX, deltaY } = event;
      // A pinch on a trackpad comes as the wheel with Ctrl.
      if (event.ctrlKey || event.metaKey)
        view.zoom(2 ** (-deltaY / WHEEL_PIXELS_PER_DOUBLING), placeOf(clientX, event));
      else if (Math.abs(deltaX) > Math.abs(deltaY)) view.pan(placeOf(deltaX, event) - placeOf(0, event));
      else return;
      event.preventDefault();
    },
    onPointerDown(event: PointerEvent): void {
      if (event.pointerType !== 'mouse') fingers.set(event.pointerId, placeOf(event.clientX, event));
    },
    onPointerMove(event: PointerEvent): void {
      const [from, to] = [fingers.get(event.pointerId), placeOf(event.clientX, event)];
      if (from === undefined) return;
      fingers.set(event.pointerId, to);
      const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
      if (other === undefined) view.pan(from - to);
      // Fingers that cross, or lie one above the other, give no measure of width.
      else if ((to - other) * (from - other) > 1e-3) view.zoom((to - other) / (from - other), other);
    },
    onPointerUp: lift,
    onPointerCancel: lift,
  };
}

function placeOf(clientX: number, { currentTarget }: Event): number {
  const { left, width } = (currentTarget as Element).getBoundingClientRect();
  return (clientX - left) / width;
}

import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { clock } from '../src/timeline/clock.js';
import type { Span } from '../src/timeline/segment.js';
import { shareAlong } from './view.js';

const TICK_STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
/** As many as a phone has room for. */
const MAX_TICKS = 6;

interface DrawingProps<Data> {
  data: Data;
  view: Span;
  draw(pen: CanvasRenderingContext2D, data: Data, view: Span, width: number, height: number): void;
}

/** A canvas the size of the view, so that a long recording costs no more to show than a short one. */
export function Drawing<Data>({ data, view, draw }: DrawingProps<Data>): JSX.Element {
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
    draw(pen, data, view, width, height);
  }, [data, view.start, view.end, width]);
  return <canvas ref={canvas} />;
}

export function Playhead({ view, seconds }: { view: Span; seconds: number | undefined }): JSX.Element | null {
  return seconds === undefined ? null : <span class="playhead" style={leftAt(view, seconds)} />;
}

export function Ruler({ view }: { view: Span }): JSX.Element {
  const seconds = view.end - view.start;
  const step = TICK_STEPS_SECONDS.find((length) => seconds / length <= MAX_TICKS) ?? seconds;
  const ticks: number[] = [];
  // One at the very end would have no room for its label.
  for (let at = Math.ceil(view.start / step) * step; at < view.end - seconds / 16; at += step) ticks.push(at);
  return (
    <div class="ruler" aria-hidden="true">
      {ticks.map((at) => (
        <span key={at} style={leftAt(view, at)}>
          {clock(at)}
        </span>
      ))}
    </div>
  );
}

function leftAt(view: Span, seconds: number): { left: string } {
  return { left: `${100 * shareAlong(view, seconds)}%` };
}

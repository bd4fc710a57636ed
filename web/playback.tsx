import type { ComponentChildren, JSX } from 'preact';
import type { Player } from './player.js';

/** How far the wheel turns to zoom by a factor of two. */
const WHEEL_PIXELS_PER_DOUBLING = 150;

export function PlayerButtons({ player }: { player: Player }): JSX.Element {
  return (
    <div class="row">
      <button type="button" class="play" onClick={() => (player.playing ? player.pause() : player.play())}>
        {player.playing ? 'Pause' : 'Play'}
      </button>
      <button type="button" aria-label="Zoom out" title="Zoom out" onClick={() => player.zoom(1 / 2)}>
        −
      </button>
      <button type="button" aria-label="Zoom in" title="Zoom in" onClick={() => player.zoom(2)}>
        +
      </button>
      <button type="button" onClick={() => player.zoom(0)}>
        Fit
      </button>
    </div>
  );
}

/** The waveform, above whatever zooms and pans with it. */
export function Stage({ player, children }: { player: Player; children: ComponentChildren }): JSX.Element {
  function onWheel(event: WheelEvent): void {
    // A pinch on a trackpad comes as the wheel with Ctrl.
    if (event.ctrlKey || event.metaKey) player.zoom(2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) player.pan(event.deltaX);
    else return;
    event.preventDefault();
  }
  return (
    <div class="stage" onWheel={onWheel}>
      {player.progress < 1 && <progress aria-label="Reading the waveform" value={player.progress} />}
      <div class="waveform" ref={player.container} />
      {children}
    </div>
  );
}

import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Span } from '../src/timeline/segment.js';
import type { Clip, Sound } from './sound.js';

/** Not animation frames, which stop in a hidden tab and would let a segment run on. */
const TICK_MILLISECONDS = 30;
/** Play starts over when less than this is left. */
const END_SECONDS = 0.2;
const CANNOT_PLAY = 'This browser cannot play that kind of file. The labels and downloads are not affected.';

/** Plays a sound, or spans of it. */
export class Player {
  seconds = 0;
  playing = false;
  problem: string | undefined;

  readonly #audio = new Audio();
  #clip: Clip | undefined;
  #ticker: ReturnType<typeof setInterval> | undefined;
  /** Rises with every play and pause, so that a clip that was slow to come is not played after all. */
  #turn = 0;

  constructor(
    private readonly sound: Sound,
    private readonly onChange: () => void,
  ) {}

  async play({ start, end }: Span): Promise<void> {
    this.pause();
    const turn = this.#turn;
    Object.assign(this, { seconds: start, playing: true, problem: undefined });
    try {
      const clip = await this.sound.clip({ start, end });
      if (turn !== this.#turn) return;
      if (clip.blob !== this.#clip?.blob) {
        URL.revokeObjectURL(this.#audio.src);
        this.#audio.src = URL.createObjectURL(clip.blob);
      }
      this.#clip = clip;
      this.#audio.currentTime = Math.max(0, start - clip.start);
      await this.#audio.play();
      if (turn === this.#turn) this.#ticker = setInterval(() => this.#tick(clip, end), TICK_MILLISECONDS);
    } catch (error) {
      if (turn !== this.#turn) return;
      this.problem = error instanceof DOMException ? CANNOT_PLAY : (error as Error).message;
      this.pause();
    }
  }

  /** Pauses, or plays on from where it is. */
  toggle(duration: number): void {
    if (this.playing) this.pause();
    else void this.play({ start: this.seconds < duration - END_SECONDS ? this.seconds : 0, end: duration });
  }

  seek(seconds: number, duration: number): void {
    this.seconds = seconds;
    if (this.playing) void this.play({ start: seconds, end: duration });
    else this.onChange();
  }

  pause(): void {
    this.#turn++;
    clearInterval(this.#ticker);
    this.#audio.pause();
    this.playing = false;
    this.onChange();
  }

  close(): void {
    this.pause();
    URL.revokeObjectURL(this.#audio.src);
  }

  #tick(clip: Clip, end: number): void {
    const { currentTime, ended, paused } = this.#audio;
    this.seconds = Math.min(clip.start + currentTime, end);
    if (ended && clip.end < end) void this.play({ start: clip.end, end });
    else if (ended || paused || this.seconds >= end) this.pause();
    else this.onChange();
  }
}

/** The player of a sound, if there is one. The space bar stops it, wherever the focus is but in a field. */
export function usePlayer(sound: Sound | undefined): Player | undefined {
  const [, redraw] = useState({});
  const player = useMemo(() => sound && new Player(sound, () => redraw({})), [sound]);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const isInField = (event.target as Element).matches('input:not([type=range]), select');
      if (event.key !== ' ' || !player?.playing || isInField) return;
      event.preventDefault();
      player.pause();
    }
    addEventListener('keydown', onKeyDown, { capture: true });
    return () => {
      removeEventListener('keydown', onKeyDown, { capture: true });
      player?.close();
    };
  }, [player]);
  return player;
}

import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import WaveSurfer from 'wavesurfer.js';
import type { Span } from '../src/timeline/segment.js';

const NARROWEST_VIEW_SECONDS = 5;
/** Browsers lay out nothing much wider. */
const MAX_WAVEFORM_PIXELS = 8_000_000;

export interface Player {
  container: RefObject<HTMLDivElement | null>;
  view: Span;
  seconds: number;
  playing: boolean;
  /** How much of the waveform has been read; 1 once it is drawn or given up. */
  progress: number;
  problem: string | undefined;
  play(span?: Span): void;
  pause(): void;
  zoom(factor: number): void;
  pan(pixels: number): void;
}

/** Plays a recording and draws its waveform, and says which part is in view. Without a file, all of it is. */
export function usePlayer(file: File | undefined, duration: number): Player {
  const container = useRef<HTMLDivElement>(null);
  const surfer = useRef<WaveSurfer>(undefined);
  const [view, setView] = useState<Span>({ start: 0, end: duration });
  const [seconds, setSeconds] = useState(0);
  const [playing, setPlaying] = useState(false);
  const [progress, setProgress] = useState(0);
  const [problem, setProblem] = useState<string>();
  const cannotPlay = `This browser cannot play ${file?.name}. The labels and downloads are not affected.`;

  useEffect(() => {
    if (!file) return undefined;
    const url = URL.createObjectURL(file);
    const gone = new AbortController();
    const wave = WaveSurfer.create({
      container: container.current as HTMLElement,
      cspNonce: document.querySelector<HTMLElement>('[nonce]')?.nonce,
      height: 88,
      waveColor: '#8593a6',
      progressColor: '#8593a6',
      cursorColor: 'currentColor',
      cursorWidth: 2,
      barWidth: 2,
      barGap: 1,
      barRadius: 1,
      url,
      duration,
      // A flat line until the real one is read, so that playing and zooming need not wait.
      peaks: [[0]],
    });
    surfer.current = wave;
    const follow = () => wave.getWidth() > 0 && setView(viewOf(wave, duration));
    wave.on('scroll', follow);
    wave.on('redraw', follow);
    wave.on('timeupdate', setSeconds);
    wave.on('play', () => setPlaying(true));
    wave.on('pause', () => setPlaying(false));
    wave.on('error', () => gone.signal.aborted || setProblem(cannotPlay));
    import('./decode.js')
      .then(({ peaksOf }) => peaksOf(file, duration, gone.signal, setProgress))
      .then((peaks) => {
        if (gone.signal.aborted) return;
        wave.setOptions({ peaks: [peaks], duration });
        // By itself it would go on drawing the old peaks.
        return wave.getRenderer().render(wave.getDecodedData() as AudioBuffer);
      })
      .catch(({ message }: Error) => setProblem(`There is no waveform. ${message}`))
      .finally(() => setProgress(1));
    return () => {
      gone.abort();
      wave.destroy();
      URL.revokeObjectURL(url);
    };
  }, [file, duration]);

  function zoom(factor: number): void {
    const wave = surfer.current;
    if (!wave?.getDecodedData()) return;
    const { start, end } = viewOf(wave, duration);
    const narrowest = Math.max(NARROWEST_VIEW_SECONDS, (duration * wave.getWidth()) / MAX_WAVEFORM_PIXELS);
    const width = Math.max(narrowest, (end - start) / factor);
    const cursor = wave.getCurrentTime();
    const anchor = cursor >= start && cursor <= end ? cursor : (start + end) / 2;
    wave.zoom(width >= duration - 0.01 ? 0 : wave.getWidth() / width);
    if (width < duration) wave.setScrollTime(anchor - (width * (anchor - start)) / (end - start));
    setView(viewOf(wave, duration));
  }

  return {
    ...{ container, view, seconds, playing, progress, problem, zoom },
    play: (span) =>
      void surfer.current
        ?.play(span?.start, span?.end)
        .catch(({ name }: Error) => name === 'AbortError' || setProblem(cannotPlay)),
    pause: () => surfer.current?.pause(),
    pan: (pixels) => surfer.current?.setScroll(surfer.current.getScroll() + pixels),
  };
}

function viewOf(wave: WaveSurfer, duration: number): Span {
  const secondsPerPixel = duration / wave.getWrapper().clientWidth;
  return { start: wave.getScroll() * secondsPerPixel, end: (wave.getScroll() + wave.getWidth()) * secondsPerPixel };
}

import { useLayoutEffect, useState } from 'preact/hooks';

export interface Drop {
  recordings: File[];
  transcripts: File[];
}

/**
 * Takes the files that are dropped anywhere in the window, since a browser leaves the page for one that misses its
 * target. Says whether files are being dragged over it.
 */
export function useDrops(onDrop: (drop: Drop) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  useLayoutEffect(() => {
    const gone = new AbortController();
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setIsOver(event.type === 'dragover');
      if (event.type !== 'drop') return;
      const files = [...event.dataTransfer.files];
      const isOnCard = event.target instanceof Element && event.target.closest('.transcript');
      const isTranscript = ({ name, type }: File) =>
        /\.(srt|vtt|json)$/i.test(name) || (isOnCard && !/^(audio|video)\//.test(type));
      onDrop({ recordings: files.filter((file) => !isTranscript(file)), transcripts: files.filter(isTranscript) });
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, onDrag, { signal: gone.signal });
    }
    return () => gone.abort();
  });
  return isOver;
}

export function shownTranscriptCard(): Element | null {
  return document.querySelector('.page:not([hidden]) .transcript');
}

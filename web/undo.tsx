import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count } from './format.js';

/** Takes back corrections, by button, or by Ctrl+Z or ⌘Z while it is on the page in view. */
export function Undo({ steps, onUndo }: { steps: number; onUndo(steps: number): void }): JSX.Element {
  const row = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      // On a keyboard for another alphabet, the shortcut goes by the key's place.
      const isZ = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === 'z' : event.code === 'KeyZ';
      if (!isZ || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
      const isElsewhere = (event.target as Element).closest('input:not([type=range], [type=checkbox]), dialog');
      if (isElsewhere || row.current?.closest('[hidden]')) return;
      event.preventDefault();
      onUndo(1);
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  });

  function undoAll(): void {
    if (confirm(`Take back ${count(steps, 'correction')}, and go back to the original?`)) onUndo(steps);
  }

  return (
    <div ref={row} class="row undo">
      <span class="hint" role="status">
        {count(steps, 'correction')}
      </span>
      <button type="button" class="quiet" aria-keyshortcuts="Control+Z Meta+Z" onClick={() => onUndo(1)}>
        Undo
      </button>
      <button type="button" class="quiet" onClick={undoAll}>
        Back to the original
      </button>
    </div>
  );
}

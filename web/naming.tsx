import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** A button that opens into a field for a speaker's name. */
export function Naming({ name, onName }: { name: string | undefined; onName: (name: string) => void }): JSX.Element {
  const [draft, setDraft] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const isOpen = draft !== undefined;
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (isOpen) input.current?.focus();
    else if (wasOpen.current) button.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);
  function submit(event: Event): void {
    event.preventDefault();
    if (draft?.trim()) onName(draft.trim());
    setDraft(undefined);
  }
  if (!isOpen) {
    return (
      <button ref={button} type="button" class="quiet" onClick={() => setDraft(name ?? '')}>
        Name…
      </button>
    );
  }
  return (
    <form class="row" onSubmit={submit} onKeyDown={({ key }) => key === 'Escape' && setDraft(undefined)}>
      <input
        ref={input}
        aria-label="Their name"
        placeholder="Their name"
        maxLength={64}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <button type="submit" class="primary">
        Remember this voice
      </button>
      <button type="button" onClick={() => setDraft(undefined)}>
        Cancel
      </button>
    </form>
  );
}

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { NameInput } from './controls.js';

interface InlineFormProps {
  title: string;
  /** The button's name for a screen reader, where the title alone would not say whom it is about. */
  label?: string;
  /** The words on the button that sends the value. */
  action: string;
  first: string;
  field(value: string, onInput: (value: string) => void): ComponentChildren;
  onValue(value: string): void;
}

/** A button that opens into one field, and takes the focus back when that closes. */
export function InlineForm({ title, label, action, first, field, onValue }: InlineFormProps): JSX.Element {
  const [draft, setDraft] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const isOpen = draft !== undefined;
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (isOpen) {
      form.current?.querySelector<HTMLElement>('input, select')?.focus();
      form.current?.querySelector('input')?.select();
    } else if (wasOpen.current) button.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);
  function submit(event: Event): void {
    event.preventDefault();
    setDraft(undefined);
    onValue(draft?.trim() ?? '');
  }
  if (!isOpen) {
    return (
      <button ref={button} type="button" class="quiet" aria-label={label} onClick={() => setDraft(first)}>
        {title}
      </button>
    );
  }
  return (
    <form
      ref={form}
      class="row inline"
      onSubmit={submit}
      onKeyDown={({ key }) => key === 'Escape' && setDraft(undefined)}
    >
      {field(draft, setDraft)}
      <button type="submit" class="primary">
        {action}
      </button>
      <button type="button" onClick={() => setDraft(undefined)}>
        Cancel
      </button>
    </form>
  );
}

/** Asks for a person's name, and passes it on if it was changed. It may have been made empty. */
export function Naming(props: Omit<InlineFormProps, 'action' | 'field'>): JSX.Element {
  return (
    <InlineForm
      {...props}
      action="Save"
      field={(value, onInput) => <NameInput {...{ value, onInput }} />}
      onValue={(name) => name !== props.first && props.onValue(name)}
    />
  );
}

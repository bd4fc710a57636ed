import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Result } from '../src/client/index.js';

export function Problem({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

export function Notice({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? (
    <p class="notice" role="status">
      {text}
    </p>
  ) : null;
}

export function Reconnecting({ when }: { when: boolean }): JSX.Element {
  return <Notice text={when ? 'Reconnecting to the service…' : undefined} />;
}

export function Warnings({ result }: { result: Result | undefined }): JSX.Element | null {
  return <Problem text={result?.warnings?.map(({ message }) => message).join(' ')} />;
}

interface NameInputProps {
  value: string;
  required?: boolean;
  onInput(value: string): void;
}

export function NameInput({ onInput, ...rest }: NameInputProps): JSX.Element {
  return (
    <input
      {...rest}
      aria-label="Their name"
      placeholder="Their name"
      maxLength={64}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

interface FileButtonProps {
  label?: string;
  children: ComponentChildren;
  primary?: boolean;
  disabled?: boolean;
  multiple?: boolean;
  /** Called for each file chosen. */
  onFile(file: File): void;
}

/** Takes any file: the service judges by content, and says what is wrong. */
export function FileButton({ label, children, primary, disabled, multiple, onFile }: FileButtonProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    const files = [...(currentTarget.files ?? [])];
    // Or choosing the same file again would be no change.
    currentTarget.value = '';
    for (const file of files) onFile(file);
  }
  return (
    <>
      <button
        type="button"
        class={primary ? 'primary' : ''}
        aria-label={label}
        disabled={disabled}
        onClick={() => input.current?.click()}
      >
        {children}
      </button>
      <input ref={input} type="file" multiple={multiple} hidden onChange={take} />
    </>
  );
}

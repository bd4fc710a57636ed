import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Result } from '../src/client/index.js';
import { type Choices, isTuned, useService } from './service.js';

const SPEAKER_COUNTS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

export function Problem({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

export function Warnings({ result }: { result: Result | undefined }): JSX.Element | null {
  return <Problem text={result?.warnings?.map(({ message }) => message).join(' ')} />;
}

interface FileButtonProps {
  children: ComponentChildren;
  primary?: boolean;
  disabled?: boolean;
  onFile(file: File): void;
}

/** Takes any file: the service judges by content, and says what is wrong. */
export function FileButton({ children, primary, disabled, onFile }: FileButtonProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    const file = currentTarget.files?.[0];
    // Or choosing the same file again would be no change.
    currentTarget.value = '';
    if (file) onFile(file);
  }
  return (
    <>
      <button type="button" class={primary ? 'primary' : ''} disabled={disabled} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input ref={input} type="file" hidden onChange={take} />
    </>
  );
}

export function Options({ disabled }: { disabled: boolean }): JSX.Element {
  const service = useService();
  const bind = (name: keyof Choices) => ({
    value: service.choices[name],
    disabled: disabled || (name !== 'model' && !isTuned(service)),
    onChange: (event: { currentTarget: HTMLSelectElement }) => service.choose({ [name]: event.currentTarget.value }),
  });
  return (
    <div class="row options">
      <label>
        Audio
        <select {...bind('mode')}>
          <option value="open">Any talk</option>
          <option value="telephone">Phone call</option>
        </select>
      </label>
      <label>
        Speakers
        <select {...bind('speakers')}>
          <option value="">Auto</option>
          {SPEAKER_COUNTS.map((speakers) => (
            <option key={speakers}>{speakers}</option>
          ))}
        </select>
      </label>
      <label>
        Model
        <select {...bind('model')}>
          <option value="">Default</option>
          {service.models.map(({ id }) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      </label>
    </div>
  );
}

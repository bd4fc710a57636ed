import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { NameInput } from './controls.js';

/** Both reject with an AbortError if the user cancels, which quietly ends the attempt that asked. */
export interface Questions {
  /** `answers` has the words on each answer's button. */
  ask<Answer extends string>(text: string, answers: Record<Answer, string>): Promise<Answer>;
  askName(text: string, first: string): Promise<string>;
}

interface Question {
  text: string;
  answers?: Record<string, string>;
  firstName?: string;
  onClose(answer: string): void;
}

/** Gives the means to ask, and the dialog that shows the oldest open question. */
export function useQuestions(): [Questions, JSX.Element | undefined] {
  const [open, setOpen] = useState<Question[]>([]);
  function put<Answer extends string>(content: Omit<Question, 'onClose'>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      function onClose(answer: string): void {
        setOpen((all) => all.filter((other) => other.onClose !== onClose));
        if (answer) resolve(answer as Answer);
        else reject(new DOMException('Canceled.', 'AbortError'));
      }
      setOpen((all) => [...all, { ...content, onClose }]);
    });
  }
  const questions: Questions = {
    ask: (text, answers) => put({ text, answers }),
    askName: (text, firstName) => put({ text, firstName }),
  };
  return [questions, open[0] && <Dialog key={open[0]} {...open[0]} />];
}

function Dialog({ text, answers, firstName, onClose }: Question): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [name, setName] = useState(firstName ?? '');
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (answer: string) => dialog.current?.close(answer);
  function submit(event: Event): void {
    event.preventDefault();
    close(name.trim());
  }
  return (
    <dialog ref={dialog} aria-labelledby="question" onClose={({ currentTarget }) => onClose(currentTarget.returnValue)}>
      <form class="card" onSubmit={submit}>
        {/* The focus starts here, so that a second press of Enter does not answer unread. */}
        <p id="question" tabIndex={-1} autofocus={Boolean(answers)}>
          {text}
        </p>
        {Object.entries(answers ?? {}).map(([answer, title]) => (
          <button key={answer} type="button" onClick={() => close(answer)}>
            {title}
          </button>
        ))}
        {!answers && (
          <>
            <NameInput required value={name} onInput={setName} />
            <button type="submit" class="primary">
              Use this name
            </button>
          </>
        )}
        <button type="button" class="quiet" onClick={() => close('')}>
          Cancel
        </button>
      </form>
    </dialog>
  );
}

interface Entry {
  due: number;
  settled: Promise<void>;
  /** Set once the answer has come. For a failure, it throws. */
  use?: () => void;
}

/**
 * Answers that are worked out elsewhere, each of which is used at a set time of the audio. However soon or late they
 * come, the labels are therefore the same.
 */
export class Schedule {
  readonly #entries: Entry[] = [];

  /** Entries must be added in the order in which they are due. */
  add<Answer>(due: number, answer: Promise<Answer>, use: (answer: Answer) => void): void {
    const entry: Entry = {
      due,
      settled: answer.then(
        (value) => {
          entry.use = () => use(value);
        },
        (error: unknown) => {
          entry.use = () => {
            throw error;
          };
        },
      ),
    };
    this.#entries.push(entry);
  }

  /** What to wait for before `useUpTo(time)`, if anything. */
  missingAt(time: number): Promise<void> | undefined {
    return this.#entries.find(({ due, use }) => due <= time && !use)?.settled;
  }

  useUpTo(time: number): void {
    while (this.#entries[0]?.due <= time) this.#entries.shift()?.use?.();
  }
}

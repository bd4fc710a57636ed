/** How many more than the limit may run, each for an owner who has nothing else running. */
const SPARE = 3;

/** Limits how much runs at once. A free place goes to the owner who has the least running, and among those in turn. */
export class FairLimit {
  /** The owner of each thing that runs. */
  readonly #running: string[] = [];
  /** The owner who was served last comes last. */
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(private readonly concurrency: number) {}

  async run<T>(owner: string, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((admit) => {
      this.#waiting.set(owner, [...(this.#waiting.get(owner) ?? []), admit]);
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running.splice(this.#running.indexOf(owner), 1);
      this.#admit();
    }
  }

  #admit(): void {
    const countOf = (owner: string) => this.#running.filter((other) => other === owner).length;
    while (this.#waiting.size > 0) {
      const [[owner, queue]] = [...this.#waiting].sort(([a], [b]) => countOf(a) - countOf(b));
      if (this.#running.length >= this.concurrency + (countOf(owner) === 0 ? SPARE : 0)) return;
      this.#running.push(owner);
      queue.shift()?.();
      this.#waiting.delete(owner);
      if (queue.length > 0) this.#waiting.set(owner, queue);
    }
  }
}

/** What the threads that train one network share. */
export interface Meeting {
  /** Counts every arrival of a member. */
  arrivals: Int32Array;
  /** Where each member lays out its state. */
  tables: Float32Array[];
}

/** Enough for as many speakers as a corpus can hold. Unused pages cost nothing. */
const MAX_STATE_BYTES = 512 << 20;

export function meetingOf(size: number): Meeting {
  return {
    arrivals: new Int32Array(new SharedArrayBuffer(4)),
    tables: Array.from({ length: size }, () => new Float32Array(new SharedArrayBuffer(size > 1 ? MAX_STATE_BYTES : 0))),
  };
}

/** One of several threads that train a network, each on batches of its own (local SGD; Stich, 2019). */
export class Team {
  #meetings = 0;

  constructor(
    private readonly meeting: Meeting,
    readonly member: number,
  ) {}

  /** Waits for the other members, and leaves all with the mean of their states. */
  average(state: Float32Array[]): void {
    const { tables } = this.meeting;
    if (tables.length === 1) return;
    const starts = [0];
    for (const [index, { length }] of state.entries()) starts.push(starts[index] + length);
    for (const [index, array] of state.entries()) tables[this.member].set(array, starts[index]);
    this.#meet();
    for (const [index, array] of state.entries()) {
      const [first, ...others] = tables.map((table) => table.subarray(starts[index], starts[index + 1]));
      array.set(first);
      // A running mean leaves exact whatever the members agree on, such as a count of steps.
      for (const [seen, other] of others.entries())
        for (let i = 0; i < array.length; i++) array[i] += (other[i] - array[i]) / (seen + 2);
    }
    this.#meet();
  }

  #meet(): void {
    const { tables, arrivals } = this.meeting;
    const everyone = tables.length * ++this.#meetings;
    Atomics.add(arrivals, 0, 1);
    Atomics.notify(arrivals, 0);
    for (let seen = Atomics.load(arrivals, 0); seen < everyone; seen = Atomics.load(arrivals, 0))
      Atomics.wait(arrivals, 0, seen);
  }
}

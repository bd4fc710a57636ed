/** How far apart an owner's work comes back when it had to wait, so that a backlog costs little to hold. */
const SPACING_MILLISECONDS = 20;

/**
 * Shares out the places of a queue whose work waits on other people's servers. An owner never takes more than are left
 * free, so servers that hang hold up only their own owner.
 */
export class OwnerPlaces {
  /** The owner of each place that is taken. */
  readonly #taken: string[] = [];
  /** When the last of each owner's waiting work comes back. */
  readonly #putOffUntil = new Map<string, number>();

  constructor(
    private readonly places: number,
    private readonly placesOfOwner: number,
  ) {}

  /** Does the work, or else returns when to come back, as a queue's handler does. */
  async take(owner: string, work: () => Promise<number | undefined>): Promise<number | undefined> {
    const own = this.#taken.filter((other) => other === owner).length;
    if (own >= Math.min(this.placesOfOwner, this.places - this.#taken.length)) {
      const dueAt = Math.max(Date.now(), this.#putOffUntil.get(owner) ?? 0) + SPACING_MILLISECONDS;
      this.#putOffUntil.set(owner, dueAt);
      return dueAt;
    }
    this.#taken.push(owner);
    try {
      return await work();
    } finally {
      this.#taken.splice(this.#taken.indexOf(owner), 1);
    }
  }
}

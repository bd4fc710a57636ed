import { appendFileSync, statfsSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';

/** Erasing needs as much room as the erased rows take, for the journal. */
const MOST_BYTES = 16 << 20;
const MOST_SHARE = 0.05;

/** A file that holds room on the disk, so that erasing still works when something else has filled it. */
export class Ballast {
  #lentBytes = 0;

  constructor(private readonly path: string) {}

  /** Gives up its room, if the disk is short of it. */
  lend(): void {
    const { held, wanted, free } = this.#measure();
    if (held === 0 || free >= wanted) return;
    truncateSync(this.path);
    this.#lentBytes = held;
  }

  /** Takes back what it lent, and grows to its full size if that leaves as much again. */
  refill(): void {
    try {
      const { held, wanted, free } = this.#measure();
      const missing = (held + free >= 2 * wanted ? wanted : this.#lentBytes) - held;
      // Not zeros, which a file system may store as a hole.
      if (missing > 0) appendFileSync(this.path, Buffer.alloc(missing, 0xa5), { mode: 0o600 });
    } catch {
      // It keeps what it got, and the health check tells of a disk that cannot be written to.
    }
    this.#lentBytes = 0;
  }

  #measure(): { held: number; wanted: number; free: number } {
    const { bavail, blocks, bsize } = statfsSync(dirname(this.path));
    const held = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    return { held, wanted: Math.min(MOST_BYTES, Math.floor(MOST_SHARE * blocks) * bsize), free: bavail * bsize };
  }
}

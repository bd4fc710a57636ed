import type { OpenQueue, Queue } from '../queue/queue.js';

export interface Chore {
  everySeconds: number;
  run(): Promise<void>;
}

/** Recurring work, as ids that a queue hands out again and again. In a cluster, one node at a time does each. */
export function openUpkeep(openQueue: OpenQueue, chores: Record<string, Chore>): Pick<Queue, 'start' | 'close'> {
  const names = Object.keys(chores);
  const queue = openQueue('upkeep', names.length, async (name) => {
    // A newer node may have chores that this one does not know.
    await chores[name]?.run();
    return Date.now() + Math.round(1000 * (chores[name]?.everySeconds ?? 1));
  });
  return {
    async start() {
      await queue.start();
      await queue.add(names.map((id) => ({ id })));
    },
    close: () => queue.close(),
  };
}

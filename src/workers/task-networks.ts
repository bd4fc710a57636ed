import type { NetworkFiles } from '../models/resources.js';
import { type LoadedNetworks, openNetworks } from '../pretrained/networks.js';

/**
 * The pretrained networks of a task's process, which are kept for its next task. Their processes are in its process
 * group, and so die with it.
 */
export class TaskNetworks {
  /** How many requests the next task may run at once. */
  threads = 1;
  #networks: LoadedNetworks | undefined;

  /** The processor time that they have used. */
  get cpuMilliseconds(): number {
    return this.#networks?.pool.cpuMilliseconds ?? 0;
  }

  async open(files: NetworkFiles | undefined): Promise<LoadedNetworks | undefined> {
    if (!files) return undefined;
    if (!this.#networks || JSON.stringify(files) !== JSON.stringify(this.#networks.files)) {
      await this.#networks?.close();
      this.#networks = undefined;
      this.#networks = await openNetworks(files);
    }
    this.#networks.pool.size = this.threads;
    return this.#networks;
  }
}

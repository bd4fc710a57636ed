import { availableParallelism } from 'node:os';
import { MessageChannel } from 'node:worker_threads';
import type { NetworkFiles } from '../models/resources.js';
import { networksOver, type PretrainedNetworks } from './interface.js';
import { type ModelSettings, obtainModels } from './model-files.js';
import { InferencePool } from './pool.js';
import { MIN_EMBEDDED_SAMPLES, WINDOW_SAMPLES } from './requests.js';
import { requireRuntime } from './runtime.js';
import { type NetworksHandle, serveNetworks } from './sharing.js';

export type { PretrainedNetworks } from './interface.js';
export { connectNetworks, type NetworksHandle } from './sharing.js';

/** Each process takes about 200 MB, so more would make a job's memory depend on the size of the machine. */
export const MOST_DEFAULT_THREADS = 2;

export interface NetworkSettings extends ModelSettings {
  /** How many requests run at once, each on one core and in a process of its own. By default 2, or 1 on one core. */
  threads?: number;
  /** Makes inference yield the processor to the rest of the service. */
  lowPriority?: boolean;
}

export interface LoadedNetworks extends PretrainedNetworks {
  readonly files: NetworkFiles;
  readonly pool: InferencePool;
  /** Admits another caller, who takes turns with the rest. Transfer the handle's `port`, and call `connectNetworks`. */
  share(): NetworksHandle;
}

/** Downloads the models that are missing, and tries them, so that a fault shows here and not in the middle of the work. */
export async function loadNetworks(settings: NetworkSettings = {}): Promise<LoadedNetworks> {
  requireRuntime();
  // Work would soon need a second process, and would then stand still while that one started.
  return openNetworks(await obtainModels(settings), settings, MOST_DEFAULT_THREADS);
}

/** As `loadNetworks`, for files that are at hand. Up to `processes` start now, and the others when they are needed. */
export async function openNetworks(
  files: NetworkFiles,
  { threads = Math.min(availableParallelism(), MOST_DEFAULT_THREADS), lowPriority = false }: NetworkSettings = {},
  processes = 1,
): Promise<LoadedNetworks> {
  const ids = { segmentation: files.segmentation.id, speaker: files.speaker?.id ?? null };
  const pool = new InferencePool(files, threads, lowPriority);
  const networks = networksOver(
    ids,
    (request) => pool.run(pool, request),
    () => pool.close(),
  );
  const tryOut = () =>
    networks.embed?.(new Float32Array(MIN_EMBEDDED_SAMPLES)) ?? networks.segment(new Float32Array(WINDOW_SAMPLES));
  try {
    await Promise.all(Array.from({ length: Math.min(threads, processes) }, tryOut));
  } catch (error) {
    await pool.close();
    throw error;
  }
  return {
    ...networks,
    get threads() {
      return pool.size;
    },
    files,
    pool,
    share() {
      const { port1, port2 } = new MessageChannel();
      serveNetworks(pool, port1);
      return { ids, port: port2 };
    },
  };
}

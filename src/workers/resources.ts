import QuickLRU from 'quick-lru';
import type { Model } from '../models/model.js';
import { decodeModel } from '../models/model-file.js';
import type { KnownSpeaker, Resources } from '../models/resources.js';
import type { PretrainedNetworks } from '../pretrained/interface.js';

const decoded = new QuickLRU<string, Model>({ maxSize: 8 });
let networks: PretrainedNetworks | undefined;

/** Gives the pretrained networks to all of this thread's later diarizers. */
export function useNetworks(given: PretrainedNetworks): void {
  networks = given;
}

/** Decodes a model once for all the streams of a thread. */
export function openResources({ model: file, known }: Resources): {
  model?: Model;
  known?: KnownSpeaker[];
  networks?: PretrainedNetworks;
} {
  if (!file) return { known, networks };
  const key = `${file.sha256} ${file.id}`;
  const model = decoded.get(key) ?? decodeModel(file.bytes, file.id);
  decoded.set(key, model);
  return { model, known, networks };
}

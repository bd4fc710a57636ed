import { readFileSync } from 'node:fs';
import { WhospokeError } from '../errors.js';
import type { Model } from './model.js';
import { decodeModel, MODEL_EXTENSION } from './model-file.js';

export const BUILT_IN_MODELS: readonly string[] = ['tuned', 'tuned-earlier', 'open-wideband', 'open-narrowband'];

const loaded = new Map<string, Model>();

export function builtInModelFile(id: string): Buffer {
  if (BUILT_IN_MODELS.includes(id))
    return readFileSync(new URL(`../../models/${id}${MODEL_EXTENSION}`, import.meta.url));
  const message = `There is no model ${JSON.stringify(id)}. Built in are ${BUILT_IN_MODELS.join(', ')}.`;
  throw new WhospokeError('invalid_option', message);
}

/** A model that ships with the package, read once for each thread. */
export function builtInModel(id: string): Model {
  const model = loaded.get(id) ?? decodeModel(builtInModelFile(id), id);
  loaded.set(id, model);
  return model;
}

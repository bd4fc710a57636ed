import { readFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { WhospokeError } from '../errors.js';
import { assertFile, messageOf } from '../file-faults.js';
import { BUILT_IN_MODELS, builtInModel } from './built-in.js';
import type { Model } from './model.js';
import { decodeModel } from './model-file.js';

/** A built-in model by its id, or a model file by its path. A file's id is its name without the extension. */
export async function loadModel(idOrPath: string): Promise<Model> {
  if (BUILT_IN_MODELS.includes(idOrPath)) return builtInModel(idOrPath);
  const bytes = await assertFile(idOrPath)
    .then(() => readFile(idOrPath))
    .catch((error: Error) => {
      const message = `Model ${idOrPath} is neither built in (${BUILT_IN_MODELS.join(', ')}) nor a model file. ${messageOf(error)}`;
      throw new WhospokeError('invalid_option', message);
    });
  return decodeModel(bytes, parse(idOrPath).name);
}

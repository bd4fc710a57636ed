import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { access, constants, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WhospokeError } from '../errors.js';
import type { HubModel } from './catalogue.js';

const DEFAULT_ENDPOINT = 'https://huggingface.co';
const RETRY_SECONDS = 10;

export interface HubSettings {
  /** Where downloaded models are kept. By default it is WHOSPOKE_MODEL_DIR, or else whospoke in the user's cache. */
  modelDir: string;
  /** Where the variables are read from. By default it is the process's environment. */
  env: Record<string, string | undefined>;
  /** Is called only while a model downloads. */
  onProgress?: (share: number, label: string) => void;
  /** Stops a download. */
  signal?: AbortSignal;
}

/**
 * The path of a model in the folder. If it is missing or damaged, it is downloaded first. An error has a `retryAfter` if
 * its cause may pass.
 */
export async function obtainFromHub(model: HubModel, settings: HubSettings, otherWay = ''): Promise<string> {
  const { modelDir, env } = settings;
  // With the hash in the name, releases that pin different weights can share a folder.
  const path = join(modelDir, `${model.name}-${model.sha256.slice(0, 8)}.onnx`);
  const state = await hashOf(path).then(
    (sha256) => (sha256 === model.sha256 ? 'whole' : 'is damaged'),
    (error) => (error.code === 'ENOENT' ? 'is missing' : `cannot be read (${error.code})`),
  );
  if (state === 'whole') return path;

  const address = `/${model.repository}/resolve/${model.revision}/${model.file}`;
  const failure = (cause: string, remedy: string, retryAfter?: number) =>
    new WhospokeError(
      'model_unavailable',
      `The model ${model.name} ${state}, and ${cause}. ${remedy}, or run "whospoke pull" on another machine and ` +
        `copy its folder here, or save ${DEFAULT_ENDPOINT}${address} as ${path}. ${otherWay}`.trimEnd(),
      retryAfter,
    );
  const unwritable = (error: NodeJS.ErrnoException) => {
    throw failure(`its folder cannot be written to (${error.code})`, 'Set WHOSPOKE_MODEL_DIR to another folder');
  };

  if (/^(1|on|yes|true)$/i.test(env.HF_HUB_OFFLINE ?? ''))
    throw failure('HF_HUB_OFFLINE forbids downloading it', 'Unset that variable');
  await mkdir(modelDir, { recursive: true }).catch(unwritable);
  await access(modelDir, constants.W_OK).catch(unwritable);
  const { download, LastingFault } = await import('./download.js');
  const url = (env.HF_ENDPOINT || DEFAULT_ENDPOINT).replace(/\/+$/, '') + address;
  const bytes = await download(url, model, settings).catch((error: Error) => {
    const remedy = 'Try again, or set HF_ENDPOINT to a mirror or HTTPS_PROXY to your proxy';
    throw failure(error.message, remedy, error instanceof LastingFault ? undefined : RETRY_SECONDS);
  });
  await writeWhole(path, bytes).catch(unwritable);
  return path;
}

export async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** Others see the whole file or none of it. Those who write at once write the same bytes, so they need no lock. */
async function writeWhole(path: string, bytes: Uint8Array): Promise<void> {
  const partial = `${path}.${randomUUID()}.part`;
  try {
    await writeFile(partial, bytes, { flush: true });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

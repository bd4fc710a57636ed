import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { WhospokeError } from '../errors.js';
import type { NetworkFile, NetworkFiles } from '../models/resources.js';
import { CAMPPLUS, type HubModel, SEGMENTATION } from './catalogue.js';
import { type HubSettings, hashOf, obtainFromHub } from './hub.js';

export const SPEAKER_MODEL_CHOICES =
  'Set WHOSPOKE_SPEAKER_MODEL to campplus, to none, or to the path of a WeSpeaker or 3D-Speaker ONNX file.';
const MAX_MODEL_BYTES = 1e9;
const ID_DIGITS = 12;

export interface ModelSettings extends Partial<HubSettings> {
  /** `campplus`, `none` or the path of an ONNX file. By default it is WHOSPOKE_SPEAKER_MODEL, or else `campplus`. */
  speakerModel?: string;
}

/** Finds the files that the settings name, and downloads those that are missing. */
export async function obtainModels(settings: ModelSettings = {}): Promise<NetworkFiles> {
  const { env = process.env } = settings;
  const modelDir = resolve(
    settings.modelDir || env.WHOSPOKE_MODEL_DIR || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'whospoke'),
  );
  const fromHub = async (model: HubModel, otherWay?: string) =>
    describe(model.name, await obtainFromHub(model, { ...settings, env, modelDir }, otherWay), model.sha256);

  const choice = speakerChoice(settings);
  const own = await operatorsModel(choice);
  const segmentation = await fromHub(SEGMENTATION);
  if (choice !== CAMPPLUS.name) return { segmentation, speaker: own };
  const otherWay = 'You can also set WHOSPOKE_SPEAKER_MODEL to a WeSpeaker or 3D-Speaker ONNX file, or to none.';
  return { segmentation, speaker: await fromHub(CAMPPLUS, otherWay) };
}

function speakerChoice({ speakerModel, env = process.env }: ModelSettings): string {
  return speakerModel || env.WHOSPOKE_SPEAKER_MODEL || CAMPPLUS.name;
}

/** The file's bytes, provided that they are still the ones that its id stands for. */
export async function readModel({ path, sha256 }: NetworkFile): Promise<Uint8Array> {
  const bytes = await readFile(path);
  if (createHash('sha256').update(bytes).digest('hex') === sha256) return bytes;
  throw new WhospokeError('model_changed', `${path} has changed while it was in use. Restart whospoke to load it.`);
}

async function operatorsModel(choice: string): Promise<NetworkFile | undefined> {
  if (choice === CAMPPLUS.name || choice === 'none') return undefined;
  const path = resolve(choice);
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_MODEL_BYTES) throw new Error(`it is larger than ${MAX_MODEL_BYTES / 1e9} GB`);
    const sha256 = await hashOf(path);
    // The id depends on the contents alone, so that voiceprints outlive a file's move or renaming.
    return describe(sha256 === CAMPPLUS.sha256 ? CAMPPLUS.name : 'custom', path, sha256);
  } catch (error) {
    throw new WhospokeError(
      'invalid_speaker_model',
      `The speaker model ${path} cannot be read (${(error as Error).message}). ${SPEAKER_MODEL_CHOICES}`,
    );
  }
}

function describe(name: string, path: string, sha256: string): NetworkFile {
  return { id: idOf(name, sha256), path, sha256 };
}

function idOf(name: string, sha256: string): string {
  return `${name}@${sha256.slice(0, ID_DIGITS)}`;
}

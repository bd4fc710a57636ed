import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { builtInModel } from '../models/built-in.js';
import type { Model } from '../models/model.js';
import type { PretrainedNetworks } from '../pretrained/interface.js';
import { type AudioFormatInput, audioFormatSchema } from '../protocol/audio-format.js';
import { parseFields } from '../protocol/fields.js';
import { type OptionsInput, resolveOptions } from '../protocol/options.js';
import type { Diarizer, KnownSpeaker } from './diarizer.js';
import { createMethod } from './methods.js';
import { Pipeline } from './pipeline.js';

/** Samples are always floats, but the format that a file's chunk carries may be passed as it is. */
const samplesSchema = audioFormatSchema.extend({ encoding: z.string().optional() });

export interface DiarizerSettings {
  /** Takes the place of the built-in model that the options name or imply. */
  model?: Model;
  /** Lets `preset=tuned` wait for the whole recording, and label it better. */
  batch?: boolean;
  /** People for `preset=tuned` to name when it hears them. Their voiceprints must come from the same model. */
  known?: readonly KnownSpeaker[];
  /** What `preset=accurate` needs, from `loadNetworks`. Any number of diarizers may share them. */
  networks?: PretrainedNetworks;
}

/** Opens a diarizer for one recording. */
export function createDiarizer(
  input: OptionsInput = {},
  audio: Omit<AudioFormatInput, 'encoding'> = {},
  settings: DiarizerSettings = {},
): Diarizer {
  const model = settings.model ?? (input.model ? builtInModel(input.model) : undefined);
  const options = resolveOptions(input, { batch: settings.batch, modelKind: model?.kind });
  const format = parseFields(samplesSchema, audio);
  const names = options.channel_names;
  if (names && names.length !== format.channels) {
    const message = `Option channel_names needs one name for each channel. It has ${names.length}, and the audio has ${format.channels}.`;
    throw new WhospokeError('invalid_option', message);
  }
  if ('group' in options && options.group && !settings.known) {
    throw new WhospokeError('invalid_option', 'Option group needs a server, which is where groups are kept.');
  }
  const { batch = false, known = [], networks } = settings;
  const context = { model, batch, known, networks, sampleRate: format.sample_rate };
  return new Pipeline((ownChannel) => createMethod(options, { ...context, ownChannel }), format, options);
}

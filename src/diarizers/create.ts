import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { builtInModel } from '../models/built-in.js';
import type { Model } from '../models/model.js';
import {
  assertWidths,
  builtInModelFor,
  embeddingIdOf,
  FIRST_EMBEDDING,
  signed,
  voiceprintsBy,
} from '../models/voiceprints.js';
import type { PretrainedNetworks } from '../pretrained/interface.js';
import { type AudioFormatInput, audioFormatSchema } from '../protocol/audio-format.js';
import { parseFields } from '../protocol/fields.js';
import { type Options, type OptionsInput, resolveOptions, transcriptionOf } from '../protocol/options.js';
import type { Diarizer, KnownSpeaker, Voiceprint } from './diarizer.js';
import { createMethod } from './methods.js';
import { Pipeline } from './pipeline.js';

/** Samples are always floats, but the format that a file's chunk carries may be passed as it is. */
const samplesSchema = audioFormatSchema.extend({ encoding: z.string().optional() });

export interface DiarizerSettings {
  /** Takes the place of the built-in model that the options name or imply. */
  model?: Model;
  /** Lets `tuned` and `accurate` wait for the whole recording, and label it better. */
  batch?: boolean;
  /** People to name when they are heard. Each needs a voiceprint by the weights that are in use. */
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
  if (settings.batch && transcriptionOf(input).transcribe) {
    const message = 'Option transcribe does not apply to createDiarizer, which gives no words. Use diarizeFile.';
    throw new WhospokeError('invalid_option', message);
  }
  return openDiarizer(input, audio, settings);
}

/** As `createDiarizer`, for a caller who sees to `transcribe`. The result repeats it with the other options. */
export function openDiarizer(
  input: OptionsInput,
  audio: Omit<AudioFormatInput, 'encoding'>,
  settings: DiarizerSettings,
): Diarizer {
  const named = settings.model ?? (input.model ? builtInModel(input.model) : undefined);
  const options = resolveOptions(input, { batch: settings.batch, modelKind: named?.kind });
  const format = parseFields(samplesSchema, audio);
  const names = options.channel_names;
  if (names && names.length !== format.channels) {
    const message = `Option channel_names needs one name for each channel. It has ${names.length}, and the audio has ${format.channels}.`;
    throw new WhospokeError('invalid_option', message);
  }
  if ('group' in options && options.group && !settings.known) {
    throw new WhospokeError('invalid_option', 'Option group needs a server, which is where groups are kept.');
  }
  const networks = networksFor(options, settings);
  const { model, known, sign } = recognition(options, named, settings.known ?? [], networks?.ids.speaker);
  const context = { model, batch: settings.batch ?? false, known, networks, sampleRate: format.sample_rate };
  return new Pipeline((ownChannel) => createMethod(options, { ...context, ownChannel }), format, options, {
    networks: networks?.ids,
    sign,
  });
}

function networksFor({ preset }: Options, { networks }: DiarizerSettings): PretrainedNetworks | undefined {
  if (preset !== 'accurate') return undefined;
  if (networks) return networks;
  throw new TypeError('For preset=accurate, pass { networks: await loadNetworks() } in the settings.');
}

/** The model to use, the voiceprints that fit it, and a function that says in a new voiceprint what made it. */
function recognition(
  { preset }: Options,
  named: Model | undefined,
  known: readonly KnownSpeaker[],
  speakerModel?: string | null,
): { model?: Model; known: KnownSpeaker[]; sign?: (voiceprint: Voiceprint) => Voiceprint } {
  if (preset === 'paper') return { model: named, known: [] };
  // An upgrade may change the default model, and must not strand the voiceprints of an earlier one.
  const isDefault = !named || (named.id === 'tuned' && named === builtInModel('tuned'));
  const byOurs = known.filter(({ voiceprint }) => !speakerModel || voiceprint.model !== speakerModel);
  const model = isDefault ? builtInModelFor(byOurs) : named;
  if (model.kind !== 'tuned') return { model, known: [] };
  const ours = embeddingIdOf(model);
  const fitting = voiceprintsBy({ ours, large: speakerModel }, known, isDefault ? FIRST_EMBEDDING : ours);
  assertWidths(fitting, model.embedding.width);
  return {
    model,
    known: fitting,
    sign: ({ own, ...voiceprint }) =>
      own && speakerModel ? { ...voiceprint, model: speakerModel, own: signed(own, ours) } : signed(voiceprint, ours),
  };
}

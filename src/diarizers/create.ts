import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { builtInModel } from '../models/built-in.js';
import type { Model, Weights } from '../models/model.js';
import { type AudioFormat, type AudioFormatInput, audioFormatSchema } from '../protocol/audio-format.js';
import { parseFields } from '../protocol/fields.js';
import { type Options, type OptionsInput, resolveOptions } from '../protocol/options.js';
import type { Diarizer, KnownSpeaker } from './diarizer.js';
import type { Method } from './method.js';
import { OpenPaperMethod } from './open-paper/method.js';
import { SAMPLE_RATES } from './open-paper/segmenter.js';
import { Pipeline } from './pipeline.js';
import { TelephonePaperMethod } from './telephone-paper/method.js';
import { TunedMethod } from './tuned/method.js';

/** Samples are always floats, but the format that a file's chunk carries may be passed as it is. */
const samplesSchema = audioFormatSchema.extend({ encoding: z.string().optional() });

export interface DiarizerSettings {
  /** Takes the place of the built-in model that the options name or imply. */
  model?: Model;
  /** Lets `preset=tuned` wait for the whole recording, and label it better. */
  batch?: boolean;
  /** People for `preset=tuned` to name when it hears them. Their voiceprints must come from the same model. */
  known?: readonly KnownSpeaker[];
}

/** Opens a diarizer for one recording. */
export function createDiarizer(
  input: OptionsInput = {},
  audio: Omit<AudioFormatInput, 'encoding'> = {},
  settings: DiarizerSettings = {},
): Diarizer {
  const model = settings.model ?? (input.model ? builtInModel(input.model) : undefined);
  const options = resolveOptions(withPresetOf(model, input), settings);
  const format = parseFields(samplesSchema, audio);
  const names = options.channel_names;
  if (names && names.length !== format.channels) {
    const message = `Option channel_names needs one name for each channel. It has ${names.length}, and the audio has ${format.channels}.`;
    throw new WhospokeError('invalid_option', message);
  }
  if (options.preset === 'tuned' && options.group && !settings.known) {
    throw new WhospokeError('invalid_option', 'Option group needs a server, which is where groups are kept.');
  }
  return new Pipeline(
    (ownChannel) => createMethod(options, format, ownChannel, { ...settings, model }),
    format,
    options,
  );
}

/** A model serves one preset, so naming it is enough. */
export function withPresetOf<Input extends { preset?: unknown }>(
  model: { kind: string } | undefined,
  input: Input,
): Input {
  return model?.kind === 'open-paper' ? { ...input, preset: input.preset ?? 'paper' } : input;
}

function createMethod(
  options: Options,
  format: Omit<AudioFormat, 'encoding'>,
  oneParty: boolean,
  { model, known = [] }: DiarizerSettings,
): Method {
  if (options.preset === 'tuned')
    return new TunedMethod(ofKind('tuned', model ?? builtInModel('tuned')), options, { oneParty, known });
  if (options.mode === 'telephone') return new TelephonePaperMethod(options, oneParty ? 1 : 2);
  const band = format.sample_rate < SAMPLE_RATES.wideband ? 'narrowband' : 'wideband';
  return new OpenPaperMethod(ofKind('open-paper', model ?? builtInModel(`open-${band}`)), options);
}

function ofKind<Kind extends Weights['kind']>(kind: Kind, model: Model): Extract<Model, { kind: Kind }> {
  if (model.kind === kind) return model as Extract<Model, { kind: Kind }>;
  throw new WhospokeError(
    'invalid_option',
    `Model ${model.id} is for preset=${model.kind === 'tuned' ? 'tuned' : 'paper'}.`,
  );
}

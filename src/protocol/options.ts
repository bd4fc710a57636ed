import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { MAX_CHANNELS } from './audio-format.js';
import {
  booleanField,
  choiceField,
  integerField,
  listField,
  numberField,
  numberOrWordField,
  parseFields,
  textField,
} from './fields.js';

/** The longest training set, also under `its_seconds=all`. It bounds a session's memory. */
export const MAX_ITS_SECONDS = 7200;

/** Past this many speakers, a new voice goes to the likeliest of them. It bounds a session's time and memory. */
export const MAX_SPEAKERS = 100;

/** The longest of `channel_names`. */
export const MAX_NAME_CHARACTERS = 64;

/** For each kind of model: the preset that naming one implies, and whether it makes voiceprints. */
export const MODEL_KINDS = {
  tuned: { preset: 'tuned', voiceprints: true },
  'open-paper': { preset: 'paper', voiceprints: false },
} as const;
export type ModelKind = keyof typeof MODEL_KINDS;

const common = {
  mode: choiceField(['open', 'telephone'])
    .default('open')
    .describe('open: any number of speakers. telephone: a call, in which two are expected.'),
  preset: choiceField(['tuned', 'accurate', 'paper'])
    .default('tuned')
    .describe('tuned: fast, and needs no download. accurate: adds pretrained networks. paper: the published method.'),
  split_channels: booleanField().default(false).describe('Diarizes each channel alone, instead of mixing them.'),
  channel_names: listField(MAX_CHANNELS, MAX_NAME_CHARACTERS)
    .optional()
    .describe('A name for each channel, such as customer,agent, which its speakers carry. Implies split_channels.'),
  external_id: textField(256).optional().describe('Your own id, echoed in the result.'),
};

const pretrained = {
  model: textField(4096).optional().describe('A built-in model by its id; on the command line, also a model file.'),
};

const tuned = {
  speakers: integerField(1, MAX_SPEAKERS).optional().describe('How many people speak, if you know.'),
  min_speakers: integerField(1, MAX_SPEAKERS).optional().describe('The fewest people who speak.'),
  max_speakers: integerField(1, MAX_SPEAKERS).optional().describe('The most people that may speak.'),
  latency: numberField(0.25, 5).default(1).describe('The most seconds that live labels trail the audio.'),
  revise: booleanField().default(true).describe('With false, a live label is never changed once it is sent.'),
  overlap: booleanField().default(true).describe('With false, only one speaker is reported at a time.'),
  gender: booleanField().default(false).describe('Adds male or female to each speaker, as an estimate from the voice.'),
  group: textField(64).optional().describe('Names the speakers who are enrolled in this group.'),
  keep_voiceprints: booleanField()
    .optional()
    .describe("A server keeps each speaker's voiceprint with the result, to enrol from later."),
};

/** A mask for zod's `omit`. */
export const LIVE_ONLY = { latency: true, revise: true } as const;
type LiveOption = keyof typeof LIVE_ONLY;
const LIVE_OPTIONS = Object.keys(LIVE_ONLY);

const openPaper = {
  tau: numberField(1, 1e6)
    .default(135)
    .describe('The relevance factor of the open-set paper. A lower one adapts faster.'),
  max_segment: numberField(0.5, 10).default(2).describe('The longest segment of the open-set paper, in seconds.'),
  new_speakers: booleanField()
    .default(true)
    .describe('For the open-set paper. With false, the only labels are male and female.'),
};

const telephonePaper = {
  its_seconds: numberOrWordField(5, MAX_ITS_SECONDS, 'all')
    .default(120)
    .describe('Seconds at the start of the call that the telephone paper trains on, or all.'),
  min_duration: numberField(0.01, 2)
    .default(0.5)
    .describe('The shortest turn or pause of the telephone paper, in seconds.'),
  deltas: booleanField()
    .default(false)
    .describe('Adds the slopes of the cepstra to the features of the telephone paper.'),
  seed: integerField(0, 2 ** 31 - 1)
    .default(0)
    .describe('Seeds the random choices of the telephone paper.'),
};

const languageError = 'must be a code such as en or pt-BR';

/** What a whole recording takes beside the options of its method. Without defaults, they show only where they are given. */
const transcription = z.object({
  transcribe: booleanField().optional().describe('Adds the words, from the recogniser at WHOSPOKE_ASR_URL.'),
  language: z
    .string({ error: languageError })
    .regex(/^[a-z]{2,3}([-_][a-z\d]{2,8}){0,3}$/i, { error: languageError })
    .optional()
    .describe('The spoken language, such as en. Without it, the recogniser decides.'),
});

const tunedMethod = z.object({ ...common, ...pretrained, ...tuned, preset: z.enum(['tuned', 'accurate']) });

/** The options that each method takes. */
const methods = {
  tuned: tunedMethod,
  'open-paper': z.object({
    ...common,
    ...pretrained,
    ...openPaper,
    mode: z.literal('open'),
    preset: z.literal('paper'),
  }),
  'telephone-paper': z.object({
    ...common,
    ...telephonePaper,
    mode: z.literal('telephone'),
    preset: z.literal('paper'),
  }),
};

/** Every option of every method, for flags, query strings and the OpenAPI document. */
export const optionsSchema = z.strictObject({ ...common, ...pretrained, ...tuned, ...openPaper, ...telephonePaper });

export const fileOptionsSchema = z.strictObject({ ...optionsSchema.shape, ...transcription.shape });

export type FileOptionsInput = z.input<typeof fileOptionsSchema>;
/** Options as a user gives them. */
export type OptionsInput = z.input<typeof optionsSchema>;
/** A batch has no live options. */
export type TunedOptions = Omit<z.output<typeof tunedMethod>, LiveOption> &
  Partial<Pick<z.output<typeof tunedMethod>, LiveOption>>;
export type OpenPaperOptions = z.output<(typeof methods)['open-paper']>;
export type TelephonePaperOptions = z.output<(typeof methods)['telephone-paper']>;
export type MethodName = keyof typeof methods;
export interface MethodOptions {
  tuned: TunedOptions;
  'open-paper': OpenPaperOptions;
  'telephone-paper': TelephonePaperOptions;
}
/** The options of one method, with its defaults filled in. */
export type Options = MethodOptions[MethodName] & z.output<typeof transcription>;

export function methodOf({ mode, preset }: Pick<Options, 'mode' | 'preset'>): MethodName {
  return preset === 'paper' ? `${mode}-paper` : 'tuned';
}

export interface OptionsContext {
  batch?: boolean;
  /** That of the model that the options name. It decides the preset, if they name none. */
  modelKind?: ModelKind;
}

/** Checks options and fills in defaults. One that is unknown, or belongs to another method, is an error. */
export function resolveOptions(input: object, context: OptionsContext = {}): Options {
  const { transcribe, language, ...rest }: Record<string, unknown> = { ...input };
  const words = parseFields(transcription, { transcribe, language });
  if (!context.batch && (words.transcribe || language)) {
    const message =
      `Option ${words.transcribe ? 'transcribe' : 'language'} applies only to recordings. Send the recording to ` +
      "POST /jobs, or join a live recogniser's words with the client's captions.";
    throw new WhospokeError('invalid_option', message);
  }
  if (language && !words.transcribe)
    throw new WhospokeError('invalid_option', 'Option language needs transcribe=true.');
  const options = resolveMethodOptions(rest, context);
  return words.transcribe
    ? { ...options, transcribe: true, ...(words.language && { language: words.language }) }
    : options;
}

/** What options ask of a recogniser. Recognisers know a language without its region. */
export function transcriptionOf(input: FileOptionsInput): { transcribe?: boolean; language?: string; split: boolean } {
  const { transcribe, language, split_channels, channel_names } = parseFields(fileOptionsSchema, input);
  const split = split_channels || Boolean(channel_names);
  return { transcribe, language: language?.split(/[-_]/)[0].toLowerCase(), split };
}

function resolveMethodOptions(input: object, { batch = false, modelKind }: OptionsContext): Options {
  const chosen = Reflect.get(input, 'preset') ?? (modelKind && MODEL_KINDS[modelKind].preset);
  const given = parseFields(optionsSchema, { ...input, preset: chosen });
  const { mode, preset, split_channels, channel_names, ...counts } = given;
  const method = methods[methodOf({ mode, preset })];
  const stray = Object.entries(input).find(([name, value]) => value !== undefined && !(name in method.shape));
  if (stray) {
    throw new WhospokeError('invalid_option', `Option ${stray[0]} does not apply to mode=${mode}, preset=${preset}.`);
  }
  const live = batch && LIVE_OPTIONS.find((name) => Reflect.get(input, name) !== undefined);
  if (live) throw new WhospokeError('invalid_option', `Option ${live} applies only to live streams.`);
  if (channel_names && !split_channels && Reflect.get(input, 'split_channels') !== undefined) {
    throw new WhospokeError('invalid_option', 'Option channel_names does not go with split_channels=false.');
  }
  const bounds = (['min_speakers', 'speakers', 'max_speakers'] as const).filter((name) => counts[name] !== undefined);
  for (const [index, name] of bounds.entries()) {
    if (Number(counts[name]) > Number(counts[bounds[index + 1]]))
      throw new WhospokeError(
        'invalid_option',
        `Option ${name} is ${counts[name]}, which is more than ${bounds[index + 1]}.`,
      );
  }
  const options = parseFields(method, {
    ...input,
    mode,
    preset,
    split_channels: split_channels || Boolean(channel_names),
  });
  if (batch) for (const name of LIVE_OPTIONS) Reflect.deleteProperty(options, name);
  return options;
}

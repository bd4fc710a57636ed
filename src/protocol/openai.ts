import { z } from 'zod';
import { booleanField, choiceField, numberField, textField } from './fields.js';
import { nameSchema } from './speakers.js';

// The request and the answers of OpenAI's POST /v1/audio/transcriptions.

export const MAX_KNOWN_SPEAKERS = 4;

/** A form gives a list as a repeated field, or its only item as a plain one. */
function repeated<Item extends z.ZodType>(item: Item, most: number) {
  const list = z.array(item).max(most, { error: `must have at most ${most} items` });
  return z.preprocess((value) => [value].flat(), list).default([]);
}

const dataUrlError = 'must be data URLs, such as data:audio/wav;base64,UklGR…';

export const transcriptionRequestSchema = z.object({
  model: textField(256).optional().describe('Any name. The server uses the model that it is set to.'),
  response_format: choiceField(['json', 'text', 'srt', 'vtt', 'verbose_json', 'diarized_json']).default('json'),
  stream: booleanField().default(false).describe('Answers with server-sent events.'),
  prompt: textField(8192).optional().describe('Passed to the recogniser.'),
  keywords: repeated(textField(256), 50).describe('Added to the prompt.'),
  languages: repeated(textField(35), 50).describe('One stands for `language`. Among several, the recogniser decides.'),
  temperature: numberField(0, 1).optional().describe('Passed to the recogniser.'),
  chunking_strategy: z.unknown().optional().describe('Has no effect: a long recording is always cut at pauses.'),
  timestamp_granularities: repeated(choiceField(['word', 'segment']), 2),
  include: z.never({ error: 'is not supported, and must be left out' }).optional(),
  known_speaker_names: repeated(nameSchema, MAX_KNOWN_SPEAKERS),
  known_speaker_references: repeated(
    z.string({ error: dataUrlError }).regex(/^data:[^,]{0,200};base64,./, { error: dataUrlError }),
    MAX_KNOWN_SPEAKERS,
  ).describe('A few seconds of each named speaker.'),
});

export type TranscriptionRequest = z.output<typeof transcriptionRequestSchema>;

const span = { start: z.number(), end: z.number() };
const plain = { text: z.string(), usage: z.object({ type: z.literal('duration'), seconds: z.number() }) };
const timed = { task: z.literal('transcribe'), duration: z.number(), ...plain };

const diarizedSchema = z.object({
  ...timed,
  segments: z.array(
    z.object({
      type: z.literal('transcript.text.segment'),
      id: z.string(),
      ...span,
      text: z.string(),
      speaker: z.string(),
    }),
  ),
});

const verboseSchema = z.object({
  ...timed,
  language: z.string(),
  segments: z.array(z.looseObject({ id: z.int(), ...span, text: z.string(), speaker: z.string() })).optional(),
  words: z.array(z.object({ word: z.string(), ...span, speaker: z.string() })).optional(),
});

export const transcriptionSchema = z.union([verboseSchema, diarizedSchema, z.object(plain)]);

export const openAiErrorSchema = z.object({
  error: z.object({ message: z.string(), type: z.string(), param: z.string().nullable(), code: z.string() }),
});

export type Diarized = z.infer<typeof diarizedSchema>;
export type Verbose = z.infer<typeof verboseSchema>;
export type OpenAiError = z.infer<typeof openAiErrorSchema>;

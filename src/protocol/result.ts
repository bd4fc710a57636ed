import { z } from 'zod';
import type { Utterance } from '../timeline/join/utterances.js';
import type { Segment } from '../timeline/segment.js';

export const segmentSchema = z.object({
  start: z.number().describe('Seconds from the first sample.'),
  end: z.number(),
  speaker: z.string(),
  confidence: z.number().min(0).max(1).optional(),
}) satisfies z.ZodType<Segment>;

export const speakerSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  channel: z.int().optional().describe('The channel they speak on, counted from 0.'),
  gender: z.enum(['male', 'female']).optional().describe('An estimate from the voice.'),
});

export const editedSpeakerSchema = speakerSchema.extend({
  channels: z.array(z.int()).optional().describe('In place of channel, if edits have put them on several.'),
});

export const warningSchema = z.object({
  code: z.string().describe('Stable, for programs.'),
  message: z.string().describe('What may be wrong with the result, and why.'),
});

export const utteranceSchema = z.object({
  speaker: z.string().nullable().describe('null if nobody was heard anywhere near.'),
  start: z.number(),
  end: z.number(),
  text: z.string(),
  words: z.array(
    z.object({
      word: z.string().describe('As the recogniser wrote it, which may be with a space before it.'),
      start: z.number(),
      end: z.number(),
      channel: z.int().optional().describe('The channel that it was heard on, if channels were transcribed apart.'),
    }),
  ),
}) satisfies z.ZodType<Utterance>;

const talkTimeShape = {
  seconds: z.number(),
  turns: z.int(),
  longest_turn: z.number(),
  interruptions: z
    .int()
    .optional()
    .describe('How often they took the turn while another was talking. Results stored by version 0.1 lack it.'),
};

export const resultSchema = z.object({
  duration: z.number().describe('Seconds of audio, gaps included.'),
  external_id: z.string().optional(),
  speakers: z.array(editedSpeakerSchema.extend(talkTimeShape)),
  segments: z.array(segmentSchema).describe('Speech only, sorted by start.'),
  language: z.string().optional().describe('The language of the words, as the recogniser names it.'),
  utterances: z.array(utteranceSchema).optional().describe('Who said what, turn by turn, if the words are known.'),
  corrected: z
    .array(segmentSchema.pick({ start: true, end: true }))
    .optional()
    .describe('The stretches that edits have assigned. The words in them go to whoever was chosen.'),
  overlap_seconds: z.number(),
  silence_seconds: z.number(),
  warnings: z
    .array(warningSchema)
    .optional()
    .describe('What could not be put right. It is left out if there is nothing.'),
  produced_by: z.object({
    version: z.string(),
    model: z.string().nullable().describe('null for a method that uses no pre-trained model.'),
    networks: z
      .object({ segmentation: z.string(), speaker: z.string().nullable() })
      .optional()
      .describe("Under preset=accurate, each pretrained network's name and the start of its file's SHA-256."),
    options: z.record(z.string(), z.unknown()),
  }),
});

export type Speaker = z.infer<typeof speakerSchema>;
export type Gender = NonNullable<Speaker['gender']>;
export type Warning = z.infer<typeof warningSchema>;
export type Result = z.infer<typeof resultSchema>;

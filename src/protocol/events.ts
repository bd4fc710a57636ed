import { z } from 'zod';
import { segmentSchema, speakerSchema } from './result.js';

export const speakerEventSchema = z
  .object({
    type: z.literal('speaker'),
    ...speakerSchema.shape,
    merged_into: z.string().optional().describe('The id that stays, if this speaker has proved to be the same person.'),
  })
  .describe("Sent before an id's first use, and again when more is known of it.");

export const segmentsEventSchema = z
  .object({
    type: z.literal('segments'),
    from: z.number(),
    to: z.number(),
    settled_to: z
      .number()
      .describe('Labels before this time are settled, and change only if two speakers prove to be one.'),
    segments: z.array(segmentSchema),
  })
  .describe('Replaces whatever the client holds between `from` and `to`.');

export const phaseEventSchema = z
  .object({ type: z.literal('phase'), phase: z.enum(['collecting', 'training', 'following', 'finished']) })
  .describe('Sent by a method that trains on the stream, each time it moves on. Labels come once it is following.');

export type SpeakerEvent = z.infer<typeof speakerEventSchema>;
export type SegmentsEvent = z.infer<typeof segmentsEventSchema>;
export type PhaseEvent = z.infer<typeof phaseEventSchema>;
export type Phase = PhaseEvent['phase'];

/** What a diarizer reports. The server forwards these as they are. */
export type DiarizerEvent = SpeakerEvent | SegmentsEvent | PhaseEvent;

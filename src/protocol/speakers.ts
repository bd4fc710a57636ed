import { z } from 'zod';

const error = 'must be 1 to 64 characters, none of them a control character';

/** Of a group or a speaker. Normalised, so that an accent is the same however a keyboard composes it. */
export const nameSchema = z
  .string({ error })
  .normalize()
  .trim()
  .min(1, { error })
  .max(64, { error })
  .refine((name) => !/[\p{Cc}\p{Cs}]/u.test(name), { error });

export const enrolledSpeakerSchema = z
  .object({
    name: z.string(),
    seconds: z.number().describe('The clear speech that the voiceprint rests on.'),
    model: z.string().describe('The model that the group is pinned to.'),
    model_sha256: z.string().describe("Of the group's copy of that model, which an upgrade leaves as it is."),
    model_status: z
      .enum(['current', 'outdated', 'ready'])
      .describe(
        '`outdated` if the model has a newer file, and `ready` once this speaker is enrolled with that too. ' +
          'The group moves to it when all are ready.',
      ),
    speaker_model: z
      .string()
      .nullable()
      .describe('The large speaker model that also made a voiceprint, which preset=accurate needs.'),
    enrolled_at: z.iso.datetime(),
  })
  .describe('A known speaker.');

export type EnrolledSpeaker = z.infer<typeof enrolledSpeakerSchema>;

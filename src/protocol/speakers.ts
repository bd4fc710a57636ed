import { z } from 'zod';
import { integerField, textField } from './fields.js';
import { warningSchema } from './result.js';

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
      .describe('The large speaker model that also made a voiceprint, by which preset=accurate knows them.'),
    enrolled_at: z.iso.datetime(),
  })
  .describe('A known speaker.');

export const enrolmentSchema = enrolledSpeakerSchema
  .extend({
    warnings: z
      .array(warningSchema.extend({ speaker: z.string().describe('The name of the person whom it is about.') }))
      .optional()
      .describe('`similar_voice` or `different_voice`. The voiceprint is stored all the same.'),
  })
  .describe('A speaker who has just been enrolled.');

export const voiceSourceSchema = z
  .strictObject({
    job: textField(256).optional().describe('The id of a job that ran with keep_voiceprints=true.'),
    session: textField(256).optional().describe('The id of such a session, once it is finished.'),
    speaker: textField(64).describe("The speaker's id in its result."),
  })
  .refine(({ job, session }) => !job !== !session, { error: 'must name either a job or a session' });

export const renameSchema = z.strictObject({ name: nameSchema.describe('The new name.') });

export const groupFilterSchema = z.strictObject({
  limit: integerField(1, 1000).default(1000).describe('The most groups on a page.'),
  cursor: nameSchema.optional().describe('The `next_cursor` of the page before.'),
});

export const groupPageSchema = z
  .object({
    groups: z
      .array(
        z.object({
          name: z.string(),
          speakers: z.int().describe('How many are enrolled in it.'),
          model: z.string().describe('The model that it is pinned to.'),
        }),
      )
      .describe('In order of name.'),
    next_cursor: z.string().nullable().describe('null on the last page.'),
  })
  .describe('A page of groups.');

export type Enrolment = z.infer<typeof enrolmentSchema>;
export type VoiceSource = { speaker: string } & ({ job: string } | { session: string });
export type GroupFilter = z.output<typeof groupFilterSchema>;
export type GroupPage = z.infer<typeof groupPageSchema>;
export type GroupInfo = GroupPage['groups'][number];
export type EnrolledSpeaker = z.infer<typeof enrolledSpeakerSchema>;

import { z } from 'zod';
import { type Edit, NEW_SPEAKER } from '../timeline/edits.js';
import { integerField } from './fields.js';
import { nameSchema } from './speakers.js';

export const MAX_EDITS_BYTES = 1_000_000;
export const MAX_EDITS_IN_REQUEST = 500;
/** Each change makes all of a result's edits again, so this bounds its time. */
export const MAX_EDITS_OF_RESULT = 2000;

const idError = "must be a speaker's id";
const id = z.string({ error: idError }).max(64, { error: idError });
const seconds = z.number({ error: 'must be a number of seconds' });

export const editSchema = z.discriminatedUnion(
  'op',
  [
    z.strictObject({
      op: z.literal('name'),
      speaker: id,
      name: nameSchema.nullable().describe('null takes the name away.'),
    }),
    z.strictObject({ op: z.literal('merge'), speaker: id, into: id.describe('The speaker who stays.') }),
    z.strictObject({
      op: z.literal('assign'),
      start: seconds,
      end: seconds,
      speaker: id.nullable().describe(`An id, "${NEW_SPEAKER}" for a new speaker, or null for nobody.`),
      from: id.optional().describe("Moves only this speaker's speech, and leaves the rest of the stretch as it is."),
    }),
  ],
  { error: 'must be name, merge or assign' },
) satisfies z.ZodType<Edit>;

const listError = `must be a list of 1 to ${MAX_EDITS_IN_REQUEST} edits`;

export const editRequestSchema = z.strictObject({
  edits: z
    .array(editSchema, { error: listError })
    .min(1, { error: listError })
    .max(MAX_EDITS_IN_REQUEST, { error: listError })
    .describe('They are made in order, all or none.'),
});

export const undoQuerySchema = z.strictObject({
  steps: z
    .union([z.literal('all'), integerField(1, MAX_EDITS_OF_RESULT)], { error: 'must be a count of steps, or all' })
    .default(1)
    .describe('How many steps to take back. all gives the original result.'),
});

export const editStepSchema = z
  .object({ edits: z.array(editSchema), made_at: z.iso.datetime() })
  .describe('The edits of one request.');

export type EditStep = z.infer<typeof editStepSchema>;

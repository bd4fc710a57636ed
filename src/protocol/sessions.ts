import { z } from 'zod';
import { choiceField, textField } from './fields.js';
import { errorSchema, jobFilterSchema, jobSchema } from './jobs.js';
import { resultSchema } from './result.js';

const statusSchema = choiceField(['live', 'disconnected', 'finished', 'failed']);

export const sessionFilterSchema = jobFilterSchema.omit({ search: true }).extend({
  status: statusSchema.optional().describe('Only sessions in this state.'),
  external_id: textField(256).optional().describe('Only sessions with this id of yours.'),
  limit: jobFilterSchema.shape.limit.describe('The most sessions on a page.'),
});

export const sessionInfoSchema = z
  .object({
    id: z.string(),
    status: statusSchema.describe('A `disconnected` session can still be resumed. A `failed` one was cut short.'),
    outcome: z
      .string()
      .optional()
      .describe(
        'What ended it: `completed`, `disconnected`, `interrupted` if its server died, or the code of an error.',
      ),
    external_id: z.string().optional(),
    options: z.record(z.string(), z.unknown()),
    received_bytes: z.int(),
    created_at: z.iso.datetime(),
    finished_at: z.iso.datetime().optional(),
    expires_at: z.iso.datetime().optional().describe('When the finished session is erased.'),
    webhook: jobSchema.shape.webhook,
    error: errorSchema.optional().describe('Why it ended, if its client did not end it.'),
    result: resultSchema.optional().describe('The labels so far; final once it is finished.'),
  })
  .describe('A live or recently finished session.');

export const sessionPageSchema = z
  .object({
    sessions: z.array(sessionInfoSchema).describe('Newest first, without their results.'),
    next_cursor: z.string().nullable().describe('null on the last page.'),
  })
  .describe('A page of sessions.');

export type SessionInfo = z.infer<typeof sessionInfoSchema>;
export type SessionFilter = z.output<typeof sessionFilterSchema>;
export type SessionPage = z.infer<typeof sessionPageSchema>;

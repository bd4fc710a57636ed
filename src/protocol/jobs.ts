import { z } from 'zod';
import type { ErrorCode } from '../errors.js';
import { choiceField, integerField, numberField, textField } from './fields.js';
import { fileOptionsSchema, LIVE_ONLY } from './options.js';
import { urlField, urlsField } from './recording-url.js';
import { resultSchema } from './result.js';

const statusSchema = choiceField(['queued', 'running', 'succeeded', 'failed', 'canceled']);

export const MAX_FILENAME_CHARACTERS = 255;

const webhookError = 'must be an http or https URL of at most 2048 characters';

/** What an upload takes beside the diarizer's options. */
export const submissionSchema = z.object({
  wait: numberField(0, 3600).optional().describe('Seconds to wait for the job to finish before answering.'),
  webhook_url: z
    .url({ protocol: /^https?$/, normalize: true, error: webhookError })
    .max(2048, { error: webhookError })
    .optional()
    .describe('Gets the finished job, signed as Standard Webhooks specifies.'),
});

export const jobQuerySchema = z.strictObject({
  url: urlField.optional().describe('Where to download the recording from, in place of an upload.'),
  ...submissionSchema.shape,
  ...fileOptionsSchema.shape,
});

/** What the OpenAPI document lists. `jobQuerySchema` knows the live options too, so that their refusal can say why. */
export const listedJobQuerySchema = jobQuerySchema.omit(LIVE_ONLY);

/** The JSON that takes the place of an upload. */
export const jobBodySchema = listedJobQuerySchema.extend({ url: urlsField });

export const jobFilterSchema = z.strictObject({
  status: statusSchema.optional().describe('Only jobs in this state.'),
  external_id: textField(256).optional().describe('Only jobs with this id of yours.'),
  search: textField(256).optional().describe('Only jobs with this text in their file name, external id or id.'),
  limit: integerField(1, 1000).default(50).describe('The most jobs on a page.'),
  cursor: z
    .string({ error: 'must be given once' })
    .regex(/^[0-9]{1,15}_([a-z0-9-]{1,63}\.)?[0-9a-f-]{36}$/, { error: 'must be the next_cursor of a page' })
    .optional()
    .describe('The `next_cursor` of the page before.'),
});

/** It takes any text, because a newer server may have more codes. */
export const errorCodeSchema = z.string() as unknown as z.ZodType<ErrorCode, ErrorCode>;

export const errorSchema = z.object({ code: errorCodeSchema, message: z.string() });

export const jobSchema = z
  .object({
    id: z.string(),
    status: statusSchema,
    progress: z.number().min(0).max(1),
    external_id: z.string().optional(),
    filename: z.string().optional().describe('As the upload gave it, or the last part of the path of `url`.'),
    options: z.record(z.string(), z.unknown()),
    created_at: z.iso.datetime(),
    finished_at: z.iso.datetime().optional(),
    expires_at: z.iso
      .datetime()
      .optional()
      .describe('When the finished job is erased, unless its webhook is still pending.'),
    webhook: z
      .object({
        url: z.string(),
        status: z.enum(['pending', 'delivered', 'failed']),
        attempts: z.int(),
        last_error: z.string().optional(),
      })
      .optional(),
    last_error: errorSchema.optional().describe('Why an unfinished job needs another try.'),
    error: errorSchema.optional().describe('Why it failed.'),
    result: resultSchema.optional().describe('A job that failed only for want of the words has its speakers here.'),
  })
  .describe('A recording to diarize, and how far it has come.');

export const jobPageSchema = z
  .object({
    jobs: z.array(jobSchema).describe('Newest first, without their results.'),
    next_cursor: z.string().nullable().describe('null on the last page.'),
  })
  .describe('A page of jobs.');

export type Job = z.infer<typeof jobSchema>;
export type JobError = z.infer<typeof errorSchema>;
export type JobStatus = Job['status'];
export type JobFilter = z.output<typeof jobFilterSchema>;
export type JobPage = z.infer<typeof jobPageSchema>;

export const UNFINISHED: readonly JobStatus[] = ['queued', 'running'];

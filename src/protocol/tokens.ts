import { z } from 'zod';
import { integerField } from './fields.js';
import { nameSchema } from './speakers.js';

/** Room for a page that is reloaded many times, or for two sessions of the most channels. */
export const TOKEN_SESSIONS = 32;

export const tokenRequestSchema = z.strictObject({
  expires_in: integerField(1, 86400).default(900).describe('Seconds that it lasts. An open socket outlives it.'),
  group: nameSchema.optional().describe('The one group whose speakers it may recognise and enrol.'),
  max_sessions: integerField(1, 1e6)
    .default(TOKEN_SESSIONS)
    .describe('Sessions that it may have at once. Each split channel counts as one.'),
});

export const tokenSchema = z
  .object({
    token: z.string().describe('Send it as `Authorization: Bearer`, or as `?token=` on a WebSocket.'),
    expires_in: z.int(),
    expires_at: z.iso.datetime(),
    group: z.string().optional(),
  })
  .describe('A short-lived stand-in for a key, which reaches only the jobs and sessions that it creates.');

export type TokenRequest = z.output<typeof tokenRequestSchema>;
export type Token = z.output<typeof tokenSchema>;

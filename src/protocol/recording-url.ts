import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { MAX_PARTICIPANTS, tooManyParticipants } from './participants.js';

/** An address that is signed with a role's temporary key runs to a few thousand. */
const MAX_URL_CHARACTERS = 8192;

export const urlField = z.url({ protocol: /^https?$/ }).max(MAX_URL_CHARACTERS);

export const urlsField = z
  .union([urlField, z.array(urlField).min(1).max(MAX_PARTICIPANTS)])
  .describe('Where to download the recording from, in place of an upload. Several are a file for each participant.');

/** The addresses in a `url` option. Unlike the errors of other options, these never repeat the value, which may be a secret. */
export function parseUrls(value: unknown): string[] {
  if (value === undefined || value === '') return [];
  if (Array.isArray(value) && value.length > MAX_PARTICIPANTS) throw tooManyParticipants();
  const { data } = urlsField.safeParse(value);
  if (data) return [...new Set([data].flat())];
  const message = `Option url must be an http or https URL of at most ${MAX_URL_CHARACTERS} characters.`;
  throw new WhospokeError('invalid_option', message);
}

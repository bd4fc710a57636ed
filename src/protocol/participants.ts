import { WhospokeError } from '../errors.js';
import { MAX_CHANNELS } from './audio-format.js';
import { parseFields } from './fields.js';
import { MAX_NAME_CHARACTERS, type Options, optionsSchema } from './options.js';

/** Each participant's file becomes one channel. */
export const MAX_PARTICIPANTS = MAX_CHANNELS;

/** Where the person stands in the names that Zoom and Riverside give their files. */
const EXPORTED_NAMES = [/^audio(.*\D)\d{8,}$/, /^riverside_(.+?)_(?:raw|compressed)-/i];

export function tooManyParticipants(): WhospokeError {
  return new WhospokeError('invalid_request', `A recording may have at most ${MAX_PARTICIPANTS} participants' files.`);
}

/**
 * Makes `options` fit a recording that has a file for each participant: each file is a named channel, with one speaker
 * unless a count says otherwise. `given` are the options as the user gave them.
 */
export function forParticipants(
  options: Options,
  given: { split_channels?: unknown },
  filenames: readonly (string | undefined)[],
): Options {
  if (filenames.length === 0) throw new WhospokeError('invalid_request', "The list of participants' files is empty.");
  if (filenames.length > MAX_PARTICIPANTS) throw tooManyParticipants();
  if (!parseFields(optionsSchema, { split_channels: given.split_channels ?? true }).split_channels) {
    throw new WhospokeError(
      'invalid_option',
      'Option split_channels=false does not go with a file for each participant.',
    );
  }
  const { channel_names = participantNames(filenames) } = options;
  if (channel_names.length !== filenames.length) {
    const message = `Option channel_names needs one name for each file. It has ${channel_names.length}, and there are ${filenames.length}.`;
    throw new WhospokeError('invalid_option', message);
  }
  const named = { ...options, split_channels: true, channel_names };
  if (named.preset === 'paper' || named.speakers || named.min_speakers) return named;
  return { ...named, max_speakers: named.max_speakers ?? 1 };
}

/** A different name for each file, of the kind that `channel_names` takes. */
export function participantNames(filenames: readonly (string | undefined)[]): string[] {
  const names: string[] = [];
  for (const [index, filename = ''] of filenames.entries()) {
    const person = personIn(filename) || `participant ${index + 1}`;
    let name = fitted(person, '');
    for (let count = 2; names.includes(name); count++) name = fitted(person, ` ${count}`);
    names.push(name);
  }
  return names;
}

function personIn(path: string): string {
  // macOS stores an accent apart from its letter.
  const stem = path.normalize().replace(/^.*[/\\]|\.[a-z\d]{1,5}$/gis, '');
  const exported = EXPORTED_NAMES.map((pattern) => pattern.exec(stem)?.[1]).find(Boolean);
  return (exported?.replaceAll('_', ' ') ?? stem).replace(/[\s,\p{Cc}]+/gu, ' ').trim();
}

function fitted(name: string, suffix: string): string {
  const start = name.slice(0, MAX_NAME_CHARACTERS - suffix.length);
  // The cut may fall within a character.
  return start.replace(/\p{Surrogate}$/u, '').trim() + suffix;
}

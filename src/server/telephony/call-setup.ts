import { WhospokeError } from '../../errors.js';
import { audioFormatSchema } from '../../protocol/audio-format.js';
import { optionsSchema } from '../../protocol/options.js';
import { type CallStart, TRACKS, type Track } from './phone-system.js';

const PREFIX = 'whospoke_';
const TELEPHONE_RATE = 8000;
const OUR_PARAMETERS = [
  'token',
  'webhook_url',
  ...Object.keys(optionsSchema.shape),
  ...Object.keys(audioFormatSchema.shape),
];
/** Telnyx's own names for what it may be asked to send. */
const STREAM_TRACKS = new Map<unknown, Track[]>([
  ['inbound_track', ['inbound']],
  ['outbound_track', ['outbound']],
  ['both_tracks', [...TRACKS]],
]);

export interface CallSetup {
  token: string | undefined;
  /** The tracks of audio that comes in packets, or `unlisted` if neither the sender nor the user has named them. */
  tracks: CallStart['tracks'];
  /** What a client of `/stream` would have asked for, given the track of each channel. */
  queryFor(tracks?: Track[]): Record<string, unknown>;
}

/** Joins the query of a call's address with our parameters in its greeting, which take precedence. */
export function setupOf({ callId, format, tracks, parameters }: CallStart, query: object): CallSetup {
  const ours = oursAmong(
    parameters ?? {},
    tracks === 'unlisted' ? [...OUR_PARAMETERS, 'stream_track'] : OUR_PARAMETERS,
  );
  // A template leaves a value empty when it has none.
  const given = [...Object.entries(query), ...ours].filter(([, value]) => (value ?? '') !== '');
  const { token, ...all } = Object.fromEntries(given);
  const { stream_track, ...others } = all;
  const options = tracks === 'unlisted' ? others : all;
  const listed = tracks === 'unlisted' && stream_track !== undefined ? STREAM_TRACKS.get(stream_track) : tracks;
  if (tracks && !listed) {
    throw new WhospokeError(
      'invalid_option',
      `Option stream_track must be one of ${[...STREAM_TRACKS.keys()].join(', ')}.`,
    );
  }
  const isMixed = optionsSchema.shape.split_channels.safeParse(options.split_channels ?? true).data === false;
  // To name two channels is to say that there are two.
  const isTwoNamed = optionsSchema.shape.channel_names.safeParse(options.channel_names).data?.length === 2;
  return {
    token: token === undefined ? undefined : String(token).trim(),
    tracks: listed === 'unlisted' && isTwoNamed ? [...TRACKS] : listed,
    queryFor(heard) {
      const channels = heard?.length ?? format.channels ?? options.channels ?? (isTwoNamed ? 2 : 1);
      return {
        ...(callId && { external_id: callId }),
        ...(Number(channels) === 2 && !isMixed && { channel_names: [...TRACKS] }),
        sample_rate: TELEPHONE_RATE,
        ...options,
        ...format,
        channels,
      };
    },
  };
}

/** If any parameter has the prefix, those without it are someone else's. */
function oursAmong(parameters: Record<string, unknown>, names: string[]): [string, unknown][] {
  const prefixed = Object.keys(parameters).filter((name) => name.startsWith(PREFIX));
  return prefixed.length > 0
    ? prefixed.map((name) => [name.slice(PREFIX.length), parameters[name]])
    : names.map((name) => [name, parameters[name]]);
}

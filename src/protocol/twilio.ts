import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { optionsSchema } from './options.js';

export const TWILIO_SAMPLE_RATE = 8000;
/** Twilio's are under a kilobyte. This one holds 24 seconds of audio. */
export const MAX_TWILIO_MESSAGE_BYTES = 256 * 1024;

/** In the order of the channels, whatever order Twilio lists them in. */
const TRACKS = ['inbound', 'outbound'] as const;
const PREFIX = 'whospoke_';
const OUR_PARAMETERS = ['token', 'webhook_url', ...Object.keys(optionsSchema.shape)];

const track = z.enum(TRACKS, 'must be inbound or outbound');
const milliseconds = 'must be a number of milliseconds';

// Not strict: Twilio sends more than we need, and may add fields.
const startSchema = z.object({
  event: z.literal('start'),
  start: z.object({
    callSid: z.string().optional(),
    tracks: z.array(track, 'must list the tracks').min(1, 'must list the tracks'),
    customParameters: z.record(z.string(), z.unknown(), 'must be an object').nullish(),
    mediaFormat: z
      .object({
        encoding: z.literal('audio/x-mulaw', 'must be audio/x-mulaw'),
        sampleRate: z.literal(TWILIO_SAMPLE_RATE, `must be ${TWILIO_SAMPLE_RATE}`),
        channels: z.literal(1, 'must be 1'),
      })
      .partial()
      .optional(),
  }),
});

const mediaSchema = z.object({
  event: z.literal('media'),
  media: z.object({
    track,
    timestamp: z.union(
      [z.string().regex(/^\d+(\.\d+)?$/, milliseconds), z.number().min(0, milliseconds)],
      milliseconds,
    ),
    payload: z.string('must be base64').regex(/^[A-Za-z0-9+/]*={0,2}$/, 'must be base64'),
  }),
});

const schemas = { start: startSchema, media: mediaSchema, stop: z.object({ event: z.literal('stop') }) };

export type TwilioMessage = z.output<(typeof schemas)[keyof typeof schemas]>;
export type TwilioStart = z.output<typeof startSchema>['start'];
export type TwilioMedia = z.output<typeof mediaSchema>['media'];

/** Gives nothing for an event that bears no audio, such as `connected`, `dtmf` or `mark`. Errors never quote it. */
export function parseTwilioMessage(bytes: Buffer): TwilioMessage | undefined {
  if (bytes.length > MAX_TWILIO_MESSAGE_BYTES) {
    throw new WhospokeError('message_too_large', `A message from Twilio may have ${MAX_TWILIO_MESSAGE_BYTES} bytes.`);
  }
  let json: { event?: unknown } | null = null;
  try {
    json = JSON.parse(bytes.toString());
  } catch {
    // Told below, since the parser's own words may quote a token.
  }
  const event = json?.event;
  if (typeof event !== 'string') {
    throw new WhospokeError('invalid_message', 'Twilio sends JSON with an event. Other clients connect to /stream.');
  }
  if (!Object.hasOwn(schemas, event)) return undefined;
  const parsed = schemas[event as keyof typeof schemas].safeParse(json);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new WhospokeError('invalid_message', `Bad ${event} message: ${path.join('.')} ${message}.`);
}

export interface CallSetup {
  token: string | undefined;
  /** The track of each channel. */
  tracks: string[];
  /** What a client of `/stream` would have asked for. */
  query: Record<string, unknown>;
}

/** Picks our parameters from the call's. If any has the prefix, those without it are someone else's. */
export function describeCall({ callSid, tracks: given, customParameters }: TwilioStart): CallSetup {
  const parameters = customParameters ?? {};
  const prefixed = Object.keys(parameters).filter((name) => name.startsWith(PREFIX));
  const ours = prefixed.length
    ? prefixed.map((name) => [name.slice(PREFIX.length), parameters[name]])
    : OUR_PARAMETERS.map((name) => [name, parameters[name]]);
  // A template leaves a value empty when it has none.
  const { token, ...options } = Object.fromEntries(ours.filter(([, value]) => (value ?? '') !== ''));
  const tracks = TRACKS.filter((name) => given.includes(name));
  const mixed = optionsSchema.shape.split_channels.safeParse(options.split_channels ?? true).data === false;
  return {
    token: token === undefined ? undefined : String(token).trim(),
    tracks,
    query: {
      ...(callSid && { external_id: callSid }),
      ...(tracks.length > 1 && !mixed && { channel_names: tracks }),
      ...options,
      encoding: 'mulaw',
      sample_rate: TWILIO_SAMPLE_RATE,
      channels: tracks.length,
    },
  };
}

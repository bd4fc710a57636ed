import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { Packet } from '../../audio/call-tracks.js';
import { WhospokeError } from '../../errors.js';
import type { AudioFormat } from '../../protocol/audio-format.js';

/** In the order of the channels, whatever order a sender lists them in. */
export const TRACKS = ['inbound', 'outbound'] as const;
export type Track = (typeof TRACKS)[number];

/** What a sender's greeting says of its call. */
export interface CallStart {
  type: 'start';
  /** The session's `external_id`, unless a parameter gives one. */
  callId?: string;
  /** What is left out of it may be given as parameters. */
  format: Partial<AudioFormat>;
  /** For audio that comes in packets, a track at a time. With `unlisted`, only the packets show which there are. */
  tracks?: Track[] | 'unlisted';
  /** Ours among the user's own. */
  parameters?: Record<string, unknown> | null;
}

export type CallEvent =
  CallStart | ({ type: 'packet' } & Packet) | { type: 'audio'; bytes: Uint8Array } | { type: 'stop' };

/** Gives what a message means, which may be nothing. Its errors never quote the message, which may hold a token. */
export type Reader = (bytes: Buffer, isBinary: boolean) => CallEvent[];

/** All that differs between the senders of live calls. */
export interface PhoneSystem {
  /** Its route is `/stream/` and this, in lower case. */
  name: string;
  summary: string;
  description: string;
  /** A reader for one connection. */
  openReader(): Reader;
  /** The key or token in its handshake, if it has a place of its own for one. */
  credentialOf?(headers: IncomingHttpHeaders): string | undefined;
  /** What to tell a user whose call came with neither. */
  accessAdvice: string;
  /** Why its address may have no query, if it may not. */
  queryRefusal?: string;
  /** Whether a signature that is listed among the keys opens its calls. */
  signatures?: true;
  /** How long to wait for a packet that a later one has overtaken. */
  reorderSeconds?: number;
}

export function invalidMessage(message: string): WhospokeError {
  return new WhospokeError('invalid_message', message);
}

/** The object that a text holds as JSON, if it holds one. The parser's own words might quote a token. */
export function jsonObjectOf(bytes: Buffer): Record<string, unknown> | undefined {
  try {
    const json = JSON.parse(bytes.toString());
    return typeof json === 'object' && json !== null ? json : undefined;
  } catch {
    return undefined;
  }
}

export function checked<Schema extends z.ZodType>(schema: Schema, message: Record<string, unknown>): z.output<Schema> {
  const parsed = schema.safeParse(message);
  if (parsed.success) return parsed.data;
  const [{ path, message: cause }] = parsed.error.issues;
  throw invalidMessage(`Bad ${message.event} message: ${path.join('.')} ${cause}.`);
}

/** Reads JSON by the schema of its `event`. Any other event, such as a key press, means nothing to us. */
export function eventReader(
  name: string,
  schemas: Record<string, z.ZodType<CallEvent>>,
): (bytes: Buffer) => CallEvent[] {
  return (bytes) => {
    const message = jsonObjectOf(bytes);
    if (typeof message?.event !== 'string')
      throw invalidMessage(`${name} sends JSON with an event. Other clients connect to /stream.`);
    return Object.hasOwn(schemas, message.event) ? [checked(schemas[message.event], message)] : [];
  };
}

// None of the schemas is strict: senders say more than we need, and may add fields.

export const trackSchema = z.enum(TRACKS, 'must be inbound or outbound');
export const parametersSchema = z.record(z.string(), z.unknown(), 'must be an object').nullish();
const milliseconds = 'must be a number of milliseconds';

/** The events that Twilio and Telnyx write alike. */
export const packetEvents = {
  media: z
    .object({
      media: z.object({
        track: trackSchema,
        timestamp: z.union(
          [z.string().regex(/^\d+(\.\d+)?$/, milliseconds), z.number().min(0, milliseconds)],
          milliseconds,
        ),
        payload: z.string('must be base64').regex(/^[A-Za-z0-9+/]*={0,2}$/, 'must be base64'),
      }),
    })
    .transform(({ media: { track, timestamp, payload } }): CallEvent => {
      return { type: 'packet', track, seconds: Number(timestamp) / 1000, bytes: Buffer.from(payload, 'base64') };
    }),
  stop: z.object({}).transform((): CallEvent => ({ type: 'stop' })),
};

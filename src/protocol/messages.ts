import { z } from 'zod';
import { type Fault, WhospokeError } from '../errors.js';
import { type AudioFormat, audioFormatSchema } from './audio-format.js';
import { phaseEventSchema, segmentsEventSchema, speakerEventSchema } from './events.js';
import { parseFields } from './fields.js';
import { errorCodeSchema, submissionSchema } from './jobs.js';
import { MAX_GAP_SECONDS, MAX_TEXT_MESSAGE_BYTES } from './limits.js';
import { type Options, optionsSchema, resolveOptions } from './options.js';
import { resultSchema } from './result.js';
import { nameSchema } from './speakers.js';

export const streamQuerySchema = z.strictObject({
  ...audioFormatSchema.shape,
  ...optionsSchema.shape,
  webhook_url: submissionSchema.shape.webhook_url.describe(
    'Gets the finished session, signed as Standard Webhooks specifies.',
  ),
  resume: z
    .string()
    .optional()
    .describe('The secret from `ready`, to go on with that session. Other options are then ignored.'),
});

const gapError = `must be a number from 0 to ${MAX_GAP_SECONDS}`;

const flushId = z.int('must be a whole number').optional();

export const clientMessageSchema = z.discriminatedUnion('type', [
  z
    .strictObject({
      type: z.literal('gap'),
      seconds: z.number(gapError).min(0, gapError).max(MAX_GAP_SECONDS, gapError),
    })
    .describe('That much audio is missing; time moves on.'),
  z.strictObject({ type: z.literal('keepalive') }).describe('Holds an idle session open.'),
  z
    .strictObject({ type: z.literal('enrol'), speaker: z.string('must be an id such as s001'), name: nameSchema })
    .describe("Stores that speaker's voice in the session's `group`. A `speaker` message with the name confirms it."),
  z
    .strictObject({ type: z.literal('flush'), id: flushId.describe('Any whole number, which the answer repeats.') })
    .describe('Labels all the audio sent so far, now. `flushed` follows those labels, and the stream goes on.'),
  z.strictObject({ type: z.literal('snapshot') }).describe('Asks for a result with `final` false; the stream goes on.'),
  z
    .strictObject({ type: z.literal('ack') })
    .describe('Asks how much the server has, which need not be kept for a resume.'),
  z.strictObject({ type: z.literal('end') }).describe('No more audio.'),
]);

const received = {
  received_bytes: z.int().describe('Bytes of audio that the server has.'),
  received_texts: z.int().describe('Text messages that the server has, of any type, valid or not.'),
};

const ackMessageSchema = z.object({ type: z.literal('ack'), ...received }).describe('The answer to an `ack`.');

const flushedMessageSchema = z
  .object({
    type: z.literal('flushed'),
    to: z.number().describe('The time up to which labels have been sent.'),
    id: flushId.describe('That of the `flush`, if it had one.'),
  })
  .describe('The answer to a `flush`. A connection that resumes the session is sent the last one again.');

const drainingMessageSchema = z
  .object({ type: z.literal('draining'), seconds: z.number() })
  .describe('The server is stopping, and will finish the session in that many seconds.');

const readyMessageSchema = z
  .object({
    type: z.literal('ready'),
    session: z.string().describe("The session's id, as the server's logs give it."),
    resume: z.string().describe('A secret that lets a new connection go on with this session.'),
    resume_seconds: z.number().describe('How long the session waits for that connection.'),
    ...received,
    options: z.record(z.string(), z.unknown()).describe('The audio format and the options, defaults filled in.'),
  })
  .describe('The first message of a connection.');

const resultMessageSchema = z
  .object({
    type: z.literal('result'),
    final: z.boolean(),
    ended_by: errorCodeSchema
      .optional()
      .describe('Why the server ended the audio, if it did: `shutting_down` or `disconnected`.'),
    ...resultSchema.shape,
  })
  .describe('The labels so far. After a final one the server closes with 1000.');

const errorMessageSchema = z
  .object({
    type: z.literal('error'),
    code: errorCodeSchema.describe('Stable, for programs.'),
    message: z.string().describe('The cause in words.'),
    fatal: z.boolean().describe('Whether the server closes next. If not, one message was ignored.'),
    retry_after: z.number().optional().describe('Seconds to wait before trying again, if that may help.'),
  })
  .describe('Something was refused or went wrong.');

export const serverMessageSchema = z.discriminatedUnion('type', [
  readyMessageSchema,
  speakerEventSchema,
  segmentsEventSchema,
  phaseEventSchema,
  resultMessageSchema,
  ackMessageSchema,
  flushedMessageSchema,
  drainingMessageSchema,
  errorMessageSchema,
]);

export type StreamQuery = z.input<typeof streamQuerySchema>;
export type ClientMessage = z.infer<typeof clientMessageSchema>;
export type ServerMessage = z.infer<typeof serverMessageSchema>;
export type ReadyMessage = z.infer<typeof readyMessageSchema>;
export type FlushedMessage = z.infer<typeof flushedMessageSchema>;
export type ResultMessage = z.infer<typeof resultMessageSchema>;
export type ErrorMessage = z.infer<typeof errorMessageSchema>;

export interface StreamSetup {
  format: AudioFormat;
  options: Options;
}

/** Splits a query into the audio format and the method's options, or throws an error that names the bad parameter. */
export function parseStreamQuery(query: object): StreamSetup {
  const entries = Object.entries(query);
  const part = (ofFormat: boolean) =>
    Object.fromEntries(entries.filter(([name]) => Object.hasOwn(audioFormatSchema.shape, name) === ofFormat));
  return { format: parseFields(audioFormatSchema, part(true)), options: resolveOptions(part(false)) };
}

/** Reads a text message, or throws an error that says what is wrong with it. */
export function parseClientMessage(bytes: Uint8Array): ClientMessage {
  const json = parseJson(bytes);
  const parsed = clientMessageSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const type: unknown = Object(json).type;
  const types: unknown[] = clientMessageSchema.options.map((option) => option.shape.type.value);
  const [{ path, message }] = parsed.error.issues;
  const cause = path.length > 0 ? `its ${path.join('.')} ${message}` : message;
  if (types.includes(type)) throw invalid(`The ${type} message was ignored: ${cause}.`);
  const given = JSON.stringify(type)?.slice(0, 80) ?? 'missing';
  throw invalid(`A message's type must be one of ${types.join(', ')}, not ${given}.`);
}

export function errorMessage({ code, message, retryAfter }: Fault, fatal: boolean): ErrorMessage {
  return { type: 'error', code, message, fatal, retry_after: retryAfter };
}

function parseJson(bytes: Uint8Array): unknown {
  const hint = 'Audio goes in binary messages.';
  if (bytes.length > MAX_TEXT_MESSAGE_BYTES) {
    throw invalid(`A text message may hold ${MAX_TEXT_MESSAGE_BYTES} bytes, not ${bytes.length}. ${hint}`);
  }
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw invalid(`A text message must be JSON (${(error as SyntaxError).message}). ${hint}`);
  }
}

function invalid(message: string): WhospokeError {
  return new WhospokeError('invalid_message', message);
}

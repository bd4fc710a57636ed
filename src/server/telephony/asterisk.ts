import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { AudioFormat } from '../../protocol/audio-format.js';
import { type CallEvent, checked, jsonObjectOf, type PhoneSystem, parametersSchema } from './phone-system.js';

const linear = (sample_rate: number) => ({ encoding: 'pcm_s16le', sample_rate }) as const;
const FORMATS: Record<string, Omit<AudioFormat, 'channels'>> = {
  ulaw: { encoding: 'mulaw', sample_rate: 8000 },
  alaw: { encoding: 'alaw', sample_rate: 8000 },
  slin: linear(8000),
  slin44: linear(44100),
  ...Object.fromEntries([12, 16, 24, 32, 48, 96].map((kilohertz) => [`slin${kilohertz}`, linear(1000 * kilohertz)])),
};

const startSchema = z.object({
  channel_id: z.string().optional(),
  channel: z.string().optional(),
  format: z.enum(
    Object.keys(FORMATS),
    'must be ulaw, alaw, or slin to slin96, so dial with an option such as c(slin16)',
  ),
  channel_variables: parametersSchema,
});

/** A control message is JSON, or by default a line such as `MEDIA_START format:ulaw ptime:20`. */
function controlMessageOf(bytes: Buffer): Record<string, unknown> {
  const [event, ...fields] = bytes.toString().trim().split(' ');
  return jsonObjectOf(bytes) ?? { ...Object.fromEntries(fields.map((field) => field.split(/:(.*)/))), event };
}

function read(bytes: Buffer, isBinary: boolean): CallEvent[] {
  if (isBinary) return [{ type: 'audio', bytes }];
  const message = controlMessageOf(bytes);
  if (message.event !== 'MEDIA_START') return [];
  const { channel_id, channel, format, channel_variables } = checked(startSchema, message);
  return [
    {
      type: 'start',
      callId: channel_id ?? channel,
      format: { ...FORMATS[format], channels: 1 },
      parameters: channel_variables,
    },
  ];
}

/** Asterisk's client knows only Basic authentication. */
function passwordOf({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  const pair = Buffer.from(/^Basic +(\S+)$/i.exec(authorization)?.[1] ?? '', 'base64').toString();
  return /:(.+)/.exec(pair)?.[1];
}

export const asterisk: PhoneSystem = {
  name: 'Asterisk',
  summary: "Diarize a call from Asterisk's chan_websocket",
  description:
    'A WebSocket for `Dial(WebSocket/…)`. The options of `/stream` come in the query, and a key or token as the ' +
    'password of Basic authentication.',
  openReader: () => read,
  credentialOf: passwordOf,
  accessAdvice: 'In websocket_client.conf, set any username, and an API key as the password.',
};

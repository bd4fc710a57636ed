import { z } from 'zod';
import {
  type CallStart,
  eventReader,
  type PhoneSystem,
  packetEvents,
  parametersSchema,
  trackSchema,
} from './phone-system.js';

const SAMPLE_RATE = 8000;

const start = z
  .object({
    start: z.object({
      callSid: z.string().optional(),
      tracks: z.array(trackSchema, 'must list the tracks').min(1, 'must list the tracks'),
      customParameters: parametersSchema,
      mediaFormat: z
        .object({
          encoding: z.literal('audio/x-mulaw', 'must be audio/x-mulaw'),
          sampleRate: z.literal(SAMPLE_RATE, `must be ${SAMPLE_RATE}`),
          channels: z.literal(1, 'must be 1'),
        })
        .partial()
        .optional(),
    }),
  })
  .transform(
    ({ start: { callSid, tracks, customParameters } }): CallStart => ({
      type: 'start',
      callId: callSid,
      format: { encoding: 'mulaw', sample_rate: SAMPLE_RATE },
      tracks,
      parameters: customParameters,
    }),
  );

export const twilio: PhoneSystem = {
  name: 'Twilio',
  summary: 'Diarize a call from Twilio Media Streams',
  description:
    "A WebSocket for TwiML's `<Stream>`. The options of `/stream`, `webhook_url` and `token` come as custom parameters.",
  openReader: () => eventReader('Twilio', { start, ...packetEvents }),
  // Twilio signs only the URL of a handshake, so its signature never changes, and can be listed as a key.
  credentialOf: (headers) => headers['x-twilio-signature']?.toString(),
  signatures: true,
  accessAdvice:
    'Put <Parameter name="token" value="…"/> inside the <Stream>, or list Twilio\'s signature of the URL in WHOSPOKE_API_KEYS.',
  queryRefusal: 'Twilio sends no query. Give each option as a <Parameter>.',
};

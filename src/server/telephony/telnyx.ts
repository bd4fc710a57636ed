import { z } from 'zod';
import { ByteOrder } from '../../audio/byte-order.js';
import {
  type CallStart,
  eventReader,
  type PhoneSystem,
  packetEvents,
  parametersSchema,
  type Reader,
} from './phone-system.js';

const ENCODINGS = { PCMU: 'mulaw', PCMA: 'alaw', L16: 'pcm_s16le' } as const;

const start = z
  .object({
    start: z.object({
      call_control_id: z.string().optional(),
      custom_parameters: parametersSchema,
      media_format: z.object(
        {
          encoding: z.enum(['PCMU', 'PCMA', 'L16'], 'must be PCMU, PCMA or L16, so ask Telnyx for one of those codecs'),
          sample_rate: z.int('must be a whole number'),
          channels: z.literal(1, 'must be 1').optional(),
        },
        'must be an object',
      ),
    }),
  })
  .transform(
    ({ start: { call_control_id, custom_parameters, media_format } }): CallStart => ({
      type: 'start',
      callId: call_control_id,
      format: { encoding: ENCODINGS[media_format.encoding], sample_rate: media_format.sample_rate },
      tracks: 'unlisted',
      parameters: custom_parameters,
    }),
  );

function openReader(): Reader {
  const read = eventReader('Telnyx', { start, ...packetEvents });
  // RTP's L16 is big-endian, but Telnyx does not say that its own is, and those who read it disagree.
  let order: ByteOrder | undefined;
  return (bytes) => {
    const events = read(bytes);
    for (const event of events) {
      if (event.type === 'start' && event.format.encoding === 'pcm_s16le') order ??= new ByteOrder();
      if (event.type === 'packet') order?.makeLittleEndian(event.bytes);
    }
    return events;
  };
}

export const telnyx: PhoneSystem = {
  name: 'Telnyx',
  summary: 'Diarize a call from Telnyx Media Streaming',
  description:
    'A WebSocket for `stream_url`. The options of `/stream` come in the query or as custom parameters, and a key or ' +
    'token as `stream_auth_token`.',
  openReader,
  credentialOf: (headers) => headers['x-telnyx-streaming-auth-token']?.toString(),
  accessAdvice: 'Give Telnyx a token as stream_auth_token, or as the custom parameter token.',
  reorderSeconds: 0.1,
};

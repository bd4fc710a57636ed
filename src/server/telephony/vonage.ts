import { z } from 'zod';
import { type CallStart, eventReader, type PhoneSystem } from './phone-system.js';

const CONTENT_TYPE = /^audio\/l16\s*;\s*rate=(\d+)$/i;
const expected = 'must be like audio/l16;rate=16000';

/** The endpoint's `headers` stand beside the event's own fields. */
const connected = z.looseObject({ 'content-type': z.string(expected).regex(CONTENT_TYPE, expected) }).transform(
  (greeting): CallStart => ({
    type: 'start',
    format: {
      encoding: 'pcm_s16le',
      sample_rate: Number(CONTENT_TYPE.exec(greeting['content-type'])?.[1]),
      channels: 1,
    },
    parameters: greeting,
  }),
);

const readText = eventReader('Vonage', { 'websocket:connected': connected });

export const vonage: PhoneSystem = {
  name: 'Vonage',
  summary: 'Diarize a call from the Vonage Voice API',
  description:
    "A WebSocket for an NCCO's `websocket` endpoint. The options of `/stream` and `token` come in the query or in the " +
    "endpoint's `headers`.",
  openReader: () => (bytes, isBinary) => (isBinary ? [{ type: 'audio', bytes }] : readText(bytes)),
  accessAdvice: 'Put "token" in the headers of the NCCO\'s websocket endpoint.',
};

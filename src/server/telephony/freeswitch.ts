import { z } from 'zod';
import { type CallEvent, jsonObjectOf, type PhoneSystem, type Reader } from './phone-system.js';

/** The module sends no greeting, only the user's own metadata if there is any, so its first message starts the call. */
function openReader(): Reader {
  let hasStarted = false;
  return (bytes, isBinary) => {
    const audio: CallEvent[] = isBinary ? [{ type: 'audio', bytes }] : [];
    if (hasStarted) return audio;
    hasStarted = true;
    const metadata = isBinary ? {} : { parameters: jsonObjectOf(bytes), callId: z.guid().safeParse(`${bytes}`).data };
    return [{ type: 'start', format: { encoding: 'pcm_s16le' }, ...metadata }, ...audio];
  };
}

export const freeswitch: PhoneSystem = {
  name: 'FreeSWITCH',
  summary: "Diarize a call from FreeSWITCH's mod_audio_stream",
  description:
    'A WebSocket for `uuid_audio_stream`. `sample_rate` (8000 by default), `channels` and the options of `/stream` come ' +
    'in the query, or in the metadata as a JSON object.',
  openReader,
  accessAdvice: 'Set STREAM_EXTRA_HEADERS to {"Authorization":"Bearer KEY"}, or put a token in the query.',
};

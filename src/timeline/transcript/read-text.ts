import { isUtf8 } from 'node:buffer';
import { badTranscript, MAX_TRANSCRIPT_BYTES } from './limits.js';

/** How many whole characters beyond ASCII excuse one more that is broken. */
const WHOLE_PER_BROKEN = 10;

/**
 * A transcript's text. whisper.cpp cuts between the bytes of a character, so a few broken ones become U+FFFD, and in
 * its JSON, which lists every token, any number do. More than a few mean that the file is in another encoding.
 */
export function readTranscriptText(transcript: string | Uint8Array): string {
  if (Buffer.byteLength(transcript) > MAX_TRANSCRIPT_BYTES) {
    throw badTranscript(`it is larger than ${MAX_TRANSCRIPT_BYTES / 1e6} MB`);
  }
  const text = typeof transcript === 'string' ? transcript : new TextDecoder().decode(transcript);
  const isMisread = typeof transcript !== 'string' && !isUtf8(transcript) && !isMostlyWhole(text);
  // UTF-16 has a zero beside every digit.
  if (isMisread || text.indexOf('\0') !== text.lastIndexOf('\0')) {
    throw badTranscript('it is not UTF-8 text. If it is text, save it as UTF-8');
  }
  return text.replace(/^\ufeff/, '').replace('\0', '\ufffd');
}

function isMostlyWhole(text: string): boolean {
  if (/"transcription"\s*:\s*\[/.test(text)) return true;
  const whole = text.replace(/[\0-\x7f\ufffd]+/g, '').length;
  const broken = text.replace(/\ufffd{1,3}/g, '\ufffd').replace(/[^\ufffd]+/g, '').length;
  return broken <= 1 + Math.ceil(whole / WHOLE_PER_BROKEN);
}

import { randomFillSync } from 'node:crypto';
import * as ws from 'ws';
import { readMono } from '../src/training/recordings.js';

/** What a source sends: a microphone or a telephone line. */
export const sources = {
  wideband: { sample_rate: 16000, encoding: 'pcm_s16le', messageSeconds: 0.1 },
  telephone: { sample_rate: 8000, encoding: 'mulaw', messageSeconds: 0.02 },
} as const;

export type Source = (typeof sources)[keyof typeof sources];

/** A recording as WebSocket frames, masked once for all the calls that play it. */
export interface Tape {
  frames: Buffer[];
  messageBytes: number;
}

// ws exports its framer, but its types leave that out.
const { Sender } = ws as unknown as { Sender: { frame(data: Buffer, options: object): Buffer[] } };
// Always a real mask: ws skips unmasking when it is zero, which would flatter the server.
const FRAME = { fin: true, opcode: 2, mask: true, readOnly: true, generateMask: randomFillSync };

/** The recording in mono, looped or cut to `seconds`. */
export async function readTape(path: string, seconds: number, source: Source): Promise<Tape> {
  const pieces: Buffer[] = [];
  let samples = 0;
  for await (const mono of readMono(path, source.sample_rate)) {
    const pcm = Int16Array.from(mono, (sample) => Math.max(-32767, Math.min(32767, 32768 * sample)));
    pieces.push(source.encoding === 'mulaw' ? Buffer.from(Uint8Array.from(pcm, toMulaw)) : Buffer.from(pcm.buffer));
    samples += pcm.length;
    if (samples >= seconds * source.sample_rate) break;
  }
  const audio = Buffer.concat(pieces);
  const messageBytes = Math.round(source.messageSeconds * source.sample_rate) * (audio.length / samples);
  const distinct = Array.from({ length: Math.floor(audio.length / messageBytes) }, (_, index) =>
    Buffer.concat(Sender.frame(audio.subarray(index * messageBytes, (index + 1) * messageBytes), FRAME)),
  );
  const length = Math.round(seconds / source.messageSeconds);
  return { frames: Array.from({ length }, (_, index) => distinct[index % distinct.length]), messageBytes };
}

/** G.711: a sign, a 3-bit exponent and a 4-bit mantissa, all inverted. */
function toMulaw(sample: number): number {
  const biased = Math.min(Math.abs(sample) + 132, 32767);
  const exponent = 24 - Math.clz32(biased);
  return ~((sample < 0 ? 0x80 : 0) | (exponent << 4) | ((biased >> (exponent + 3)) & 15)) & 0xff;
}

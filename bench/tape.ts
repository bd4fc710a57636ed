import { execFileSync } from 'node:child_process';
import { randomFillSync } from 'node:crypto';
import * as ws from 'ws';
import { readMono } from '../src/training/recordings.js';

/** What a source sends: a microphone or a telephone line. */
export const sources = {
  wideband: { sample_rate: 16000, encoding: 'pcm_s16le', messageSeconds: 0.1 },
  telephone: { sample_rate: 8000, encoding: 'mulaw', messageSeconds: 0.02 },
  /** As Chromium's MediaRecorder writes it by default. The header overrides the format. */
  opus: { sample_rate: 16000, encoding: 'pcm_s16le', messageSeconds: 0.25, codec: '-b:a 128k -frame_duration 60' },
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
const FRAME = { fin: true, mask: true, readOnly: true, generateMask: randomFillSync };
const OPCODES = { text: 1, binary: 2, close: 8 };

export function frameOf(kind: keyof typeof OPCODES, payload: Buffer): Buffer {
  return Buffer.concat(Sender.frame(payload, { ...FRAME, opcode: OPCODES[kind] }));
}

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
  const length = Math.round(seconds / source.messageSeconds);
  if ('codec' in source) return encodeTape(Buffer.alloc(length * messageBytes, audio), length, source);
  const distinct = framesOf(audio, messageBytes);
  return { frames: Array.from({ length }, (_, index) => distinct[index % distinct.length]), messageBytes };
}

/** At a constant bit rate, so that messages of one size last equally long. */
function encodeTape(pcm: Buffer, messages: number, { sample_rate, codec }: typeof sources.opus): Tape {
  const flags = `-v error -f s16le -ar ${sample_rate} -i - -ar 48000 -c:a libopus ${codec} -vbr off -live 1 -f webm -`;
  const webm = execFileSync('ffmpeg', flags.split(' '), { input: pcm, maxBuffer: Infinity });
  const messageBytes = Math.floor(webm.length / messages);
  return { frames: framesOf(webm, messageBytes).slice(0, messages), messageBytes };
}

function framesOf(audio: Buffer, messageBytes: number): Buffer[] {
  return Array.from({ length: Math.floor(audio.length / messageBytes) }, (_, index) =>
    frameOf('binary', audio.subarray(index * messageBytes, (index + 1) * messageBytes)),
  );
}

/** G.711: a sign, a 3-bit exponent and a 4-bit mantissa, all inverted. */
function toMulaw(sample: number): number {
  const biased = Math.min(Math.abs(sample) + 132, 32767);
  const exponent = 24 - Math.clz32(biased);
  return ~((sample < 0 ? 0x80 : 0) | (exponent << 4) | ((biased >> (exponent + 3)) & 15)) & 0xff;
}

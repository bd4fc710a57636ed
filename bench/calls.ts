import type { OptionsInput } from '../src/protocol/options.js';
import type { Segment } from '../src/timeline/segment.js';
import { readMono } from '../src/training/recordings.js';
import { diarizeChunks } from './measures.js';

export const RATE = 8000;

/** A recording as the telephone method hears it, so that many runs share one decoding. */
export async function readNarrowband(path: string): Promise<Float32Array> {
  const pieces: Float32Array[] = [];
  for await (const piece of readMono(path, RATE)) pieces.push(piece);
  return joined(pieces);
}

export function diarizeChannels(channels: Float32Array[], options: OptionsInput): Segment[] {
  const samples = new Float32Array(channels.length * channels[0].length);
  channels.forEach((own, channel) => {
    for (let i = 0; i < own.length; i++) samples[i * channels.length + channel] = own[i];
  });
  const format = { sample_rate: RATE, channels: channels.length, encoding: 'pcm_f32le' } as const;
  return diarizeChunks([{ samples, format, expectedSeconds: undefined }], options).result.segments;
}

export function joined(pieces: Float32Array[]): Float32Array {
  const whole = new Float32Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

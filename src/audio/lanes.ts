import { withTemporaries } from '../kernels/runtime.js';
import { MixDown } from './channels.js';
import type { PcmFormat } from './encodings.js';
import type { AudioChunk } from './reading.js';
import { Resampler } from './resampler.js';

const CHUNK_FRAMES = 1 << 12;
/** More than a resampler holds back. */
const FLUSH_SECONDS = 0.01;

/** The rate at which sounds of these rates are put side by side. No method listens above 8 kHz. */
export function sharedRate(rates: number[]): number {
  return rates.some((rate) => rate > 8000) ? 16000 : 8000;
}

/** A channel for each lane, which must have been started. It lasts as long as the longest. */
export async function* sideBySide(lanes: Lane[], sample_rate: number): AsyncGenerator<AudioChunk> {
  const format: PcmFormat = { sample_rate, channels: lanes.length, encoding: 'pcm_f32le' };
  const samples = new Float32Array(CHUNK_FRAMES * lanes.length);
  const expectedSeconds = Math.max(...lanes.map(({ first }) => first.expectedSeconds ?? 0)) || undefined;
  const sounds = lanes.map((lane) => ({ pieces: lane.mono(sample_rate), rest: new Float32Array(0) as Float32Array }));
  for (let longest = CHUNK_FRAMES; longest === CHUNK_FRAMES; ) {
    samples.fill(0);
    longest = 0;
    for (const [channel, sound] of sounds.entries()) {
      let frames = 0;
      while (frames < CHUNK_FRAMES) {
        const piece = sound.rest.length > 0 ? sound.rest : (await sound.pieces.next()).value;
        if (!piece) break;
        const count = Math.min(piece.length, CHUNK_FRAMES - frames);
        for (let at = 0; at < count; at++) samples[(frames + at) * format.channels + channel] = piece[at];
        sound.rest = piece.subarray(count);
        frames += count;
      }
      longest = Math.max(longest, frames);
    }
    yield { samples: samples.subarray(0, longest * lanes.length), format, expectedSeconds };
  }
}

/** One track or file among several, which is read only as far as it is asked. */
export class Lane {
  private constructor(
    readonly first: AudioChunk,
    private readonly rest: AsyncGenerator<AudioChunk>,
  ) {}

  /** Reads the first chunk, which every recording has. The caller closes `chunks`. */
  static async start(chunks: AsyncGenerator<AudioChunk>): Promise<Lane> {
    return new Lane((await chunks.next()).value, chunks);
  }

  /** The sound with all its channels. */
  async *whole(): AsyncGenerator<AudioChunk> {
    yield this.first;
    yield* this.rest;
  }

  /** The mix of its channels at `rate`. */
  async *mono(rate: number): AsyncGenerator<Float32Array, undefined> {
    const { channels, sample_rate } = this.first.format;
    const mixDown = new MixDown(channels, sample_rate);
    const resampler = new Resampler(sample_rate, rate);
    let [taken, given] = [0, 0];
    for await (const { samples } of this.whole()) {
      const piece = withTemporaries(() => resampler.push(mixDown.push(samples)).slice());
      taken += samples.length / channels;
      given += piece.length;
      yield piece;
    }
    const owed = Math.round((taken * rate) / sample_rate) - given;
    const silence = new Float32Array(Math.ceil(FLUSH_SECONDS * sample_rate));
    if (owed > 0) yield withTemporaries(() => resampler.push(silence).slice(0, owed));
  }
}

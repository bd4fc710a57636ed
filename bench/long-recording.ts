import { appendFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Resampler } from '../src/audio/resampler.js';
import { withTemporaries } from '../src/kernels/runtime.js';
import { formatRttm } from '../src/timeline/rttm.js';
import type { Segment } from '../src/timeline/segment.js';
import { talkTimes } from '../src/timeline/talk-time.js';
import { readMono } from '../src/training/recordings.js';
import { listRecordings } from './corpus.js';

export const RATE = 16000;
/** In per cent. Each playing gives the voices another pitch, so that new speakers keep coming. */
const SPEEDS = [96, 108, 88];

/** 16 kHz mono `pcm_s16le`, and who speaks in it. */
export interface Talk {
  pcm: Int16Array;
  turns: Segment[];
}

/** The files of one recording. */
export interface Input {
  seconds: number;
  pcm: Int16Array;
  wav: string;
  rttm: string;
  /** Whisper-style JSON with three words for each second of each turn. */
  transcript: string;
}

/** The corpus's programmes and meetings end to end, at speeds that nothing was tuned on. */
export async function assemble(corpus: string, seconds: number): Promise<Talk> {
  const folders = await Promise.all(
    ['programmes', 'meetings'].map((name) => listRecordings(join(corpus, 'dev', name))),
  );
  const recordings = folders.flat();
  const decoded = new Map<string, Float32Array[]>();
  const talk: Talk = { pcm: new Int16Array(seconds * RATE), turns: [] };
  for (let at = 0, index = 0; at < talk.pcm.length; index++) {
    const { path, reference } = recordings[index % recordings.length];
    const speed = SPEEDS[Math.floor(index / recordings.length) % SPEEDS.length];
    const timeOf = (time: number) => at / RATE + (100 * time) / speed;
    for (const { start, end, speaker } of reference)
      talk.turns.push({ start: timeOf(start), end: timeOf(end), speaker: `${speaker}-${speed}` });
    const blocks = decoded.get(path) ?? [];
    if (!decoded.has(path)) for await (const block of readMono(path, RATE)) blocks.push(block);
    decoded.set(path, blocks);
    const resampler = new Resampler(speed, 100);
    for (const block of blocks) at = withTemporaries(() => putPcm(resampler.push(block), talk.pcm, at));
  }
  return talk;
}

function putPcm(samples: Float32Array, pcm: Int16Array, at: number): number {
  const count = Math.min(samples.length, pcm.length - at);
  for (let i = 0; i < count; i++) pcm[at + i] = Math.max(-32767, Math.min(32767, 32768 * samples[i]));
  return at + count;
}

/** The turns of those who talk most, end to end, with an equal share of at most `seconds` for each. */
export function talkOfFew({ pcm, turns }: Talk, speakers: number, seconds: number): Int16Array {
  const ranked = [...talkTimes(turns)].sort(([, a], [, b]) => b.seconds - a.seconds);
  const left = new Map(ranked.slice(0, speakers).map(([speaker]) => [speaker, seconds / speakers]));
  const pieces = turns.map(({ start, end, speaker }) => {
    const length = Math.min(end - start, left.get(speaker) ?? 0);
    left.set(speaker, (left.get(speaker) ?? 0) - length);
    return new Uint8Array(pcm.slice(start * RATE, (start + length) * RATE).buffer);
  });
  return new Int16Array(new Uint8Array(Buffer.concat(pieces)).buffer);
}

/** Writes a stretch of the talk, with its reference and a transcript, to files that start with `stem`. */
export function writeInput(talk: Talk, from: number, seconds: number, stem: string): Input {
  const pcm = talk.pcm.subarray(from * RATE, (from + seconds) * RATE);
  const input = { seconds, pcm, wav: `${stem}.wav`, rttm: `${stem}.rttm`, transcript: `${stem}.words.json` };
  const turns = talk.turns
    .map(({ start, end, speaker }) => ({
      start: Math.max(0, start - from),
      end: Math.min(seconds, end - from),
      speaker,
    }))
    .filter(({ start, end }) => end > start);
  const segments = turns.map(({ start, end }) => {
    const words = Array.from({ length: Math.ceil(3 * (end - start)) }, (_, index) => ({
      word: ' word',
      start: start + index / 3,
      end: Math.min(end, start + (index + 1) / 3),
    }));
    return { start, end, text: ' word'.repeat(words.length), words };
  });
  writeWav(input.wav, pcm);
  writeFileSync(input.rttm, formatRttm(turns, basename(stem)));
  writeFileSync(input.transcript, JSON.stringify({ segments }));
  return input;
}

export function writeWav(path: string, pcm: Int16Array): void {
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....', 'latin1');
  header.writeUInt32LE(36 + pcm.byteLength, 4);
  header.writeUInt32LE(RATE, 24);
  header.writeUInt32LE(2 * RATE, 28);
  header.writeUInt32LE(pcm.byteLength, 40);
  writeFileSync(path, header);
  appendFileSync(path, new Uint8Array(pcm.buffer, pcm.byteOffset, pcm.byteLength));
}

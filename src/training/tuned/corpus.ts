import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { WhospokeError } from '../../errors.js';
import { HOP, SAMPLE_RATE } from '../../features/spectrogram.js';
import type { Gender } from '../../protocol/result.js';
import type { Recording } from '../manifest.js';
import { readMono } from '../recordings.js';

/** A recording held in memory that threads share. */
export interface Clip {
  samples: Int16Array;
  /** The gain that brings its loud parts to a level of 1. */
  gain: number;
}

/** Speech between two pauses, in samples of its clip. */
export interface Phrase {
  clip: Clip;
  start: number;
  end: number;
}

export interface CorpusSpeaker {
  gender: Gender | undefined;
  phrases: Phrase[];
  seconds: number;
}

export interface Corpus {
  speakers: CorpusSpeaker[];
  /** Speakers who are kept out of training, to score it. A small corpus spares none. */
  heldOut: CorpusSpeaker[];
  garbage: Clip[];
  /** Impulse responses. */
  rooms: Int16Array[];
  /** The long pauses of the speech recordings: breaths, clicks and the noise of many rooms and microphones. */
  pauses: Phrase[];
}

/** More of one recording adds memory and no variety. */
const MAX_RECORDING_SECONDS = 600;
/** About 4.6 GB of samples. */
const MAX_CORPUS_HOURS = 40;
const MIN_SPEAKER_SECONDS = 1.2;
const HELD_OUT = { share: 0.05, least: 5, most: 100 };
const MIN_PAUSE_FRAMES = 12;
const MIN_PHRASE_FRAMES = 15;
/** A pause is kept as an example of non-speech only this far from any speech. */
const PAUSE_MARGIN = 0.2 * SAMPLE_RATE;

export async function loadCorpus(
  recordings: Recording[],
  report: (share: number, label: string) => void,
): Promise<Corpus> {
  let [read, hours] = [0, 0];
  const clips = await pMap(
    recordings,
    async ({ path }) => {
      const clip = await loadClip(path);
      hours += clip.samples.length / SAMPLE_RATE / 3600;
      if (hours > MAX_CORPUS_HOURS)
        throw new WhospokeError('invalid_manifest', `Training takes at most ${MAX_CORPUS_HOURS} hours of audio.`);
      report(++read / recordings.length, `reading ${read} of ${recordings.length}`);
      return clip;
    },
    { concurrency: availableParallelism() },
  );

  const corpus: Corpus = { speakers: [], heldOut: [], garbage: [], rooms: [], pauses: [] };
  const speakers = new Map<string, CorpusSpeaker>();
  for (const [index, { path, label, speaker: name }] of recordings.entries()) {
    const { phrases, ...clip } = clips[index];
    if (!Number.isFinite(clip.gain)) continue;
    if (label === 'room') {
      corpus.rooms.push(clip.samples);
      continue;
    }
    if (label === 'garbage') {
      corpus.garbage.push(clip);
      continue;
    }
    const speaker = speakers.get(name || path) ?? { gender: undefined, phrases: [], seconds: 0 };
    if (label !== 'speech') speaker.gender = label;
    speakers.set(name || path, speaker);
    let quietFrom = 0;
    for (const [start, end] of [...phrases, [clip.samples.length + PAUSE_MARGIN, 0]]) {
      if (start - quietFrom > 3 * PAUSE_MARGIN)
        corpus.pauses.push({ clip, start: quietFrom, end: start - PAUSE_MARGIN });
      quietFrom = end + PAUSE_MARGIN;
    }
    for (const [start, end] of phrases) {
      speaker.phrases.push({ clip, start, end });
      speaker.seconds += (end - start) / SAMPLE_RATE;
    }
  }
  const usable = [...speakers.values()].filter(({ seconds }) => seconds >= MIN_SPEAKER_SECONDS);
  const spared = Math.min(HELD_OUT.most, Math.floor(usable.length * HELD_OUT.share));
  if (spared >= HELD_OUT.least)
    corpus.heldOut = Array.from({ length: spared }, (_, n) => usable[Math.floor(((n + 0.5) * usable.length) / spared)]);
  corpus.speakers = usable.filter((speaker) => !corpus.heldOut.includes(speaker));
  return corpus;
}

async function loadClip(path: string): Promise<Clip & { phrases: number[][] }> {
  const chunks: Float32Array[] = [];
  for await (const chunk of readMono(path, SAMPLE_RATE)) if (chunks.push(chunk) === MAX_RECORDING_SECONDS) break;
  const samples = toFullScale(chunks);
  const powers = framePowers(samples);
  const sorted = powers.toSorted();
  const [floor, loud] = [0.08, 0.92].map((share) => sorted[Math.floor(share * sorted.length)]);
  return {
    samples,
    gain: 1 / Math.sqrt(Math.max(loud, sorted[sorted.length - 1] / 100)),
    phrases: findPhrases(powers, floor, loud),
  };
}

/** Joins chunks into 16-bit samples, through a high-pass filter at 50 Hz that keeps an offset out of the levels. */
function toFullScale(chunks: Float32Array[]): Int16Array {
  let drift = chunks[0]?.[0] ?? 0;
  let peak = 1e-9;
  let length = 0;
  for (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) {
      drift += 0.02 * (chunk[i] - drift);
      chunk[i] -= drift;
      if (Math.abs(chunk[i]) > peak) peak = Math.abs(chunk[i]);
    }
    length += chunk.length;
  }
  const samples = new Int16Array(new SharedArrayBuffer(2 * length));
  const scale = 32767 / peak;
  let at = 0;
  for (const chunk of chunks) for (let i = 0; i < chunk.length; i++) samples[at++] = chunk[i] * scale;
  return samples;
}

function framePowers(samples: Int16Array): Float32Array {
  const powers = new Float32Array(Math.floor(samples.length / HOP));
  for (let frame = 0; frame < powers.length; frame++) {
    let sum = 0;
    for (let i = frame * HOP; i < (frame + 1) * HOP; i++) sum += samples[i] * samples[i];
    powers[frame] = sum / HOP;
  }
  return powers;
}

/** Runs of frames above both the noise floor and the faintest speech, which also come near the level of the voice. */
function findPhrases(powers: Float32Array, floor: number, loud: number): number[][] {
  const threshold = Math.min(Math.max(6 * floor, loud / 1000), loud / 20);
  const runs: number[][] = [];
  for (const [frame, power] of powers.entries()) {
    if (power <= threshold) continue;
    const run = runs.at(-1);
    if (run && frame - run[1] < MIN_PAUSE_FRAMES) run[1] = frame + 1;
    else runs.push([frame, frame + 1]);
  }
  return runs
    .filter(
      ([start, end]) =>
        end - start >= MIN_PHRASE_FRAMES &&
        powers.subarray(start, end).filter((power) => power > loud / 50).length >= 6,
    )
    .map((run) => run.map((frame) => frame * HOP));
}

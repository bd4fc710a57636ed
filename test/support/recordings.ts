import { join } from 'node:path';
import { readAudioFile } from '../../src/audio/audio-file.js';
import { ffmpeg } from './ffmpeg.js';
import { scratchFolder } from './scratch.js';

/** A tone that starts one second into two. */
export const TONE = '-f lavfi -i aevalsrc=floor(t)*sin(2*PI*440*t)/2:s=16000:d=2';

/** All of a file. `onsets` are the times at which a tone starts, to the nearest 20 ms. */
export async function read(path, settings?) {
  const chunks = [];
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  for await (const chunk of readAudioFile(path, { onWarning, ...settings })) chunks.push(chunk);
  const samples = chunks.flatMap((chunk) => [...chunk.samples]);
  const { format, expectedSeconds } = chunks.at(-1);
  const perSecond = format.channels * format.sample_rate;
  const loud = [...samples.keys()].filter((index) => Math.abs(samples[index]) > 0.2);
  const onsets = loud
    .filter((index, place) => place === 0 || index - loud[place - 1] > perSecond / 5)
    .map((index) => Math.round((50 * index) / perSecond) / 50);
  return { samples, onsets, warnings, format, expectedSeconds, seconds: samples.length / perSecond };
}

export const saved = (name, content) => join(scratchFolder({ [name]: content }), name);

/** The tone, in a file that ffmpeg makes. */
export function made(name, output = '-y', input = TONE) {
  const path = join(scratchFolder(), name);
  ffmpeg([input, output, [path]]);
  return path;
}

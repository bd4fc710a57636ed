import { samplePcm } from './service.js';
import { wavFile } from './wav.js';

const RATE = 16000;
/** Where the sample's first two people speak alone. */
export const TURNS = { ada: [1, 7], bo: [8, 14] };

/** A person's own microphone as a WAV file, which hears the other 3 ms later at a gain of `bleed`. */
export function microphone(person, seconds, bleed = 0) {
  const pcm = samplePcm(seconds);
  const samples = new Float32Array(seconds * RATE);
  for (const [name, [start, end]] of Object.entries(TURNS)) {
    const [gain, delay] = name === person ? [1, 0] : [bleed, 48];
    for (let at = start * RATE; at < Math.min(end, seconds) * RATE; at++)
      samples[at] = (gain * pcm.readInt16LE(2 * (at - delay))) / 32768;
  }
  return wavFile(samples);
}

/** Each speaker's name, with the whole seconds between which they speak. */
export function spansOf({ speakers, segments }) {
  return speakers.map(({ id, name }) => {
    const own = segments.filter(({ speaker }) => speaker === id);
    return [name, Math.round(own[0].start), Math.round(own.at(-1).end)];
  });
}

import { Resampler } from '../../src/audio/resampler.js';
import { seededRandom } from '../../src/kernels/random.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { samplePcm, sampleTurns } from './sample.js';

/** The rate of every signal here, unless it is `resampled`. */
export const RATE = 16000;

export const sample = Float32Array.from(
  { length: samplePcm.length / 2 },
  (_, i) => samplePcm.readInt16LE(2 * i) / 32768,
);

export function silence(seconds: number) {
  return new Float32Array(Math.round(seconds * RATE));
}

/** White noise, by default about as weak as the sample's own. */
export function noise(seconds: number, seed = 0, width = 0.002) {
  const random = seededRandom(seed);
  return silence(seconds).map(() => width * (random() - 0.5));
}

export function tones(seconds: number, ...hertz: number[]) {
  return silence(seconds).map((_, i) =>
    hertz.reduce((sum, f) => sum + 0.1 * Math.sin((2 * Math.PI * f * i) / RATE), 0),
  );
}

export function between(samples: Float32Array, start: number, end = Infinity) {
  return samples.subarray(Math.round(start * RATE), Math.round(end * RATE));
}

export function joined(...pieces: Float32Array[]) {
  return new Float32Array(
    Uint8Array.from(Buffer.concat(pieces.map((piece) => new Uint8Array(piece.slice().buffer)))).buffer,
  );
}

export function added(first: Float32Array, second: Float32Array) {
  return first.map((x, i) => x + second[i]);
}

export function scaled(samples: Float32Array, decibels: number) {
  const gain = 10 ** (decibels / 20);
  return samples.map((x) => gain * x);
}

/** Late, weaker and duller. */
export function echoOf(samples: Float32Array, delaySeconds: number, decibels: number) {
  const late = joined(silence(delaySeconds), samples).subarray(0, samples.length);
  let low = 0;
  return scaled(late, decibels).map((x) => (low += 0.6 * (x - low)));
}

/** As another microphone in the room hears it: a few milliseconds late, and with reflections for a quarter of a second. */
export function bleedOf(samples: Float32Array, decibels: number) {
  const random = seededRandom(1);
  const heard = new Float32Array(samples.length);
  let power = 0;
  for (let late = 60; late < RATE / 4; late += Math.ceil(200 * random())) {
    const gain = Math.sign(random() - 0.5) * Math.exp((-16 * late) / RATE);
    power += gain ** 2;
    for (let i = late; i < heard.length; i++) heard[i] += gain * samples[i - late];
  }
  return scaled(heard, decibels - 10 * Math.log10(power));
}

export function interleaved(...channels: Float32Array[]) {
  const count = channels.length;
  return new Float32Array(count * channels[0].length).map((_, i) => channels[i % count][Math.floor(i / count)]);
}

export function resampled(samples: Float32Array, rate: number, from = RATE) {
  return withTemporaries(() => new Resampler(from, rate).push(samples).slice());
}

/** A call in which the sample's voices, `ljspeech` and `john`, take the turns given: each side alone, and their sum. */
export function callOf(turns, seconds: number) {
  const sides = ['ljspeech', 'john'].map((name, seed) => {
    const voice = joined(
      ...sampleTurns.filter(({ speaker }) => speaker === name).map(({ start, end }) => between(sample, start, end)),
    );
    const side = noise(seconds, seed);
    let used = 0;
    for (const { start, end } of turns.filter(({ speaker }) => speaker === name)) {
      for (let i = Math.round(start * RATE); i < end * RATE; i++) side[i] += voice[used++ % voice.length];
    }
    return side;
  });
  return { turns, sides, mono: added(sides[0], sides[1]) };
}

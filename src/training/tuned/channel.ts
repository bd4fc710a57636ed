import { Backlog } from '../../audio/backlog.js';
import { filterBank, GainNormaliser, HOP, MEL_BANDS } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import { POWER_WIDTH, processed } from './processing.js';
import type { RandomDraws } from './random-draws.js';

// What lies between a sound and the network: overload, processing, and a microphone or a telephone line.

export const CENTRES_HERTZ = filterBank.edgesHertz.slice(1, -1);
const RIPPLE_SHAPES = Array.from({ length: 8 }, (_, n) =>
  CENTRES_HERTZ.map((_, band) => Math.cos((Math.PI * (n + 1) * (band + 0.5)) / MEL_BANDS)),
);
const backlog = new Backlog();

/** The samples that give `frames` whole frames. */
export function samplesFor(frames: number): number {
  return (frames + 3) * HOP;
}

/** The filter bank's rows for a sound, now and then overdriven or processed. */
export function powersOf(sound: Float32Array, random: RandomDraws): Float32Array {
  if (random.chance(0.1)) {
    const drive = random.logUniform(0.2, 1.5);
    for (let i = 0; i < sound.length; i++) sound[i] /= 1 + drive * Math.abs(sound[i]);
  }
  backlog.take(backlog.length);
  backlog.append(sound);
  return processed(filterBank.analyse(backlog), random);
}

/** A power gain for each band: an uneven response of about `rippleDecibels`, and the band limits of a line or a file. */
export function anyResponse(random: RandomDraws, rippleDecibels: number, telephone: boolean): Float32Array {
  const ripples = RIPPLE_SHAPES.map((_, n) => (rippleDecibels * random.normal()) / (1 + n / 2));
  const low = telephone ? random.logUniform(80, 400) : random.logUniform(20, 200);
  const high = telephone ? random.between(3000, 3900) : random.chance(0.2) ? random.between(4500, 7400) : 9000;
  const [lowOrder, highOrder] = [random.between(4, 12), random.between(30, 120)];
  const response = new Float32Array(MEL_BANDS);
  for (const [band, hertz] of CENTRES_HERTZ.entries()) {
    let decibels = 0;
    for (let n = 0; n < ripples.length; n++) decibels += ripples[n] * RIPPLE_SHAPES[n][band];
    const gain = 10 ** (decibels / 10) / (1 + (low / hertz) ** lowOrder) / (1 + (hertz / high) ** highOrder);
    response[band] = Math.max(gain, 1e-12);
  }
  return response;
}

export function filtered(powers: Float32Array, response: Float32Array): Float32Array {
  const result = temporary(powers.length);
  for (let row = 0; row < powers.length; row += POWER_WIDTH) {
    for (let band = 0; band < MEL_BANDS; band++) result[row + band] = powers[row + band] * response[band];
  }
  return result;
}

/** The network's input for some frames, as if the stream had lately been `louder` times as strong as their peak. */
export function gainNormalised(powers: Float32Array, louder: number): Float32Array {
  const probe = new GainNormaliser();
  probe.push(powers);
  return new GainNormaliser(probe.peak * louder).push(powers);
}

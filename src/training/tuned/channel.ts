import { Backlog } from '../../audio/backlog.js';
import { filterBank, GainNormaliser, HOP, MEL_BANDS } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

// What lies between a sound and the network: overload, then a microphone or a telephone line.

export const CENTRES_HERTZ = filterBank.edgesHertz.slice(1, -1);
/** The filter bank's rows end with the frame's energy. */
export const POWER_WIDTH = MEL_BANDS + 1;
const backlog = new Backlog();

/** The samples that give `frames` whole frames. */
export function samplesFor(frames: number): number {
  return (frames + 3) * HOP;
}

/** The filter bank's rows for a sound, now and then overdriven. */
export function powersOf(sound: Float32Array, random: RandomDraws): Float32Array {
  if (random.chance(0.1)) {
    const drive = random.logUniform(0.2, 1.5);
    for (let i = 0; i < sound.length; i++) sound[i] /= 1 + drive * Math.abs(sound[i]);
  }
  backlog.take(backlog.length);
  backlog.append(sound);
  return filterBank.analyse(backlog);
}

/** A power gain for each band: an uneven response of about `rippleDecibels`, and the band limits of a line or a file. */
export function anyResponse(random: RandomDraws, rippleDecibels: number, telephone: boolean): Float32Array {
  const ripples = Array.from({ length: 8 }, (_, n) => (rippleDecibels * random.normal()) / (1 + n / 2));
  const low = telephone ? random.logUniform(80, 400) : random.logUniform(20, 200);
  const high = telephone ? random.between(3000, 3900) : random.chance(0.2) ? random.between(4500, 7400) : 9000;
  const [lowOrder, highOrder] = [random.between(4, 12), random.between(30, 120)];
  return Float32Array.from(CENTRES_HERTZ, (hertz, band) => {
    const decibels = ripples.reduce(
      (sum, size, n) => sum + size * Math.cos((Math.PI * (n + 1) * (band + 0.5)) / MEL_BANDS),
      0,
    );
    return 10 ** (decibels / 10) / (1 + (low / hertz) ** lowOrder) / (1 + (hertz / high) ** highOrder + 1e-12);
  }).map((gain) => Math.max(gain, 1e-12));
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

import { MEL_BANDS } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

// What telephones, conferencing programs and broadcasters do to sound, imitated on the filter bank's rows.

/** The filter bank's rows end with the frame's energy. */
export const POWER_WIDTH = MEL_BANDS + 1;
/** A codec spends its bits on groups of about so many bands. */
const CODEC_BANDS = 4;

/** Changes `powers` in place, each way now and then. */
export function processed(powers: Float32Array, random: RandomDraws): Float32Array {
  if (random.chance(0.15)) suppressNoise(powers, random);
  if (random.chance(0.15)) compress(powers, random);
  if (random.chance(0.25)) encode(powers, random);
  return powers;
}

/** Spectral subtraction of each band's lowest level, which also eats into faint speech. */
function suppressNoise(powers: Float32Array, random: RandomDraws): void {
  const [excess, least] = [random.logUniform(2, 10), random.gain(-30, -8) ** 2];
  for (let band = 0; band < MEL_BANDS; band++) {
    let [level, noise] = [powers[band], Infinity];
    for (let at = band; at < powers.length; at += POWER_WIDTH) {
      level += 0.2 * (powers[at] - level);
      noise = Math.min(noise, level);
    }
    for (let at = band; at < powers.length; at += POWER_WIDTH)
      powers[at] = Math.max(powers[at] - excess * noise, least * powers[at]);
  }
}

/** Turns loud frames down at once, and the gain up again more slowly. */
function compress(powers: Float32Array, random: RandomDraws): void {
  const [strength, release] = [random.between(0.3, 0.8), 1 - random.logUniform(0.03, 0.3)];
  const threshold = random.gain(-25, -8) ** 2;
  for (let row = 0, level = 0; row < powers.length; row += POWER_WIDTH) {
    level = Math.max(powers[row + MEL_BANDS], level * release, threshold);
    const gain = level ** -strength;
    for (let at = row; at < row + MEL_BANDS; at++) powers[at] *= gain;
  }
}

/** A low bit rate: each group of bands gets a rough level and noise between its harmonics, and a faint one may be dropped. */
function encode(powers: Float32Array, random: RandomDraws): void {
  const [roughness, noise] = [random.between(0.1, 0.5), random.gain(-22, -6) ** 2];
  const dropped = random.chance(0.4) ? random.gain(-50, -30) ** 2 : 0;
  const means = temporary(MEL_BANDS / CODEC_BANDS);
  for (let row = 0; row < powers.length; row += POWER_WIDTH) {
    means.fill(0);
    for (let band = 0; band < MEL_BANDS; band++)
      means[Math.floor(band / CODEC_BANDS)] += powers[row + band] / CODEC_BANDS;
    let loudest = 0;
    for (const mean of means) loudest = Math.max(loudest, mean);
    for (let group = 0, at = row; group < means.length; group++) {
      const gain = means[group] < dropped * loudest ? 0.05 : 1 + roughness * random.between(-1, 1);
      for (const end = at + CODEC_BANDS; at < end; at++) powers[at] = gain * (powers[at] + noise * means[group]);
    }
  }
}

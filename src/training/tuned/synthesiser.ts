import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

const CYCLE_POINTS = 1024;
const VIBRATO_HERTZ = 5.5;
const CLAP_SAMPLES = 400;

/** Makes up sounds that are not speech. Each is a temporary array. */
export class Synthesiser {
  readonly #white: Float32Array;

  constructor(private readonly random: RandomDraws) {
    this.#white = Float32Array.from({ length: 30 * SAMPLE_RATE }, () => random.normal());
  }

  /** Steady noise, from white to brown. */
  hiss(length: number): Float32Array {
    const pole = 1 - this.random.logUniform(0.01, 1);
    const gain = Math.sqrt(1 - pole * pole);
    const noise = temporary(length);
    const white = this.#white;
    for (let i = 0, at = this.random.below(white.length), value = 0; i < length; i++) {
      value = pole * value + gain * white[at];
      noise[i] = value;
      if (++at === white.length) at = 0;
    }
    return noise;
  }

  /** Tones as telephones make them (ringing, keys, beeps), or the harmonics of a hum. */
  tones(length: number): Float32Array {
    const { random } = this;
    const signal = temporary(length);
    const hum = random.chance(0.3);
    const [on, off] = hum
      ? [length, 0]
      : [random.logUniform(0.06, 2), random.logUniform(0.05, 3)].map((seconds) => Math.round(seconds * SAMPLE_RATE));
    const base = random.logUniform(50, 220);
    const draw = (): number[] =>
      Array.from({ length: hum ? 12 : 1 + random.below(3) }, (_, n) =>
        hum ? base * (n + 1) : random.logUniform(300, 2000),
      );
    const fixed = random.chance(0.5) ? draw() : undefined;
    for (let start = 0; start < length; start += on + off) {
      for (const hertz of fixed ?? draw()) {
        const angle = (2 * Math.PI * hertz) / SAMPLE_RATE;
        const twiceCosine = 2 * Math.cos(angle);
        let [value, previous] = [random.gain(hum ? -25 : -4, 0) * Math.sin(angle), 0];
        for (let i = start; i < Math.min(length, start + on); i++) {
          signal[i] += value;
          const next = twiceCosine * value - previous;
          previous = value;
          value = next;
        }
      }
    }
    return signal;
  }

  /** A made-up tune on a made-up instrument, since a corpus has far fewer instruments than the world. */
  melody(length: number): Float32Array {
    const { random } = this;
    const partials = Array.from(
      { length: 2 + random.below(14) },
      (_, n) => random.gain(-20, 0) / (n + 1) ** random.between(0.3, 1.5),
    );
    const cycle = Float32Array.from({ length: CYCLE_POINTS }, (_, at) =>
      partials.reduce((sum, size, n) => sum + size * Math.sin((2 * Math.PI * (n + 1) * at) / CYCLE_POINTS), 0),
    );
    const gain = 1 / Math.hypot(...partials);
    const [lowest, beat] = [random.logUniform(55, 500), random.logUniform(0.1, 0.7) * SAMPLE_RATE];
    const rise = 1 / (random.logUniform(0.003, 0.15) * SAMPLE_RATE);
    const decay = 0.1 ** (1 / (random.logUniform(0.15, 8) * SAMPLE_RATE));
    const vibrato = random.chance(0.35) ? random.between(0.003, 0.025) : 0;
    const signal = temporary(length);
    for (let start = 0; start < length; start += Math.round(beat * random.pick([0.5, 1, 1, 2]))) {
      const count = Math.min(length - start, Math.round(beat * random.pick([0.5, 1, 1, 2, 3])));
      const pitch = (lowest * 2 ** (random.below(18) / 12) * CYCLE_POINTS) / SAMPLE_RATE;
      let size = gain * random.gain(-8, 0);
      for (let i = 0, phase = 0, advance = pitch; i < count; i++, phase += advance, size *= decay) {
        if (i % 64 === 0) advance = pitch * (1 + vibrato * Math.sin((2 * Math.PI * VIBRATO_HERTZ * i) / SAMPLE_RATE));
        signal[start + i] += size * Math.min(1, i * rise, (count - i) * rise) * cycle[phase & (CYCLE_POINTS - 1)];
      }
    }
    return signal;
  }

  /** Noise around one frequency that swells and dies, as a breath, a rustle or a knock on the microphone does. */
  gust(length: number): Float32Array {
    const { random } = this;
    const noise = this.hiss(length);
    const radius = 1 - random.logUniform(0.01, 0.5);
    const feedback = 2 * radius * Math.cos((2 * Math.PI * random.logUniform(40, 5000)) / SAMPLE_RATE);
    const crest = length * random.logUniform(0.01, 0.5);
    let energy = 1e-9;
    for (let i = 0, value = 0, previous = 0; i < length; i++) {
      const next = noise[i] + feedback * value - radius * radius * previous;
      previous = value;
      value = next;
      const swell = Math.min(i / crest, (length - i) / (length - crest));
      noise[i] = value * swell * swell;
      energy += value * value;
    }
    const gain = 2 * Math.sqrt(length / energy);
    for (let i = 0; i < length; i++) noise[i] *= gain;
    return noise;
  }

  /** From a few people to a hall of them clapping, each at their own pace and with their own hands. */
  clapping(length: number): Float32Array {
    const { random } = this;
    const signal = temporary(length);
    for (let people = random.logUniform(3, 80); people > 0; people--) {
      const radius = random.between(0.6, 0.93);
      const feedback = 2 * radius * Math.cos((2 * Math.PI * random.logUniform(700, 3500)) / SAMPLE_RATE);
      const [period, loudness] = [SAMPLE_RATE / random.between(2.5, 6), (1 - radius) * random.gain(-15, 0)];
      const decay = random.between(0.96, 0.99);
      for (let start = random.below(period); start < length; start += Math.round(period * random.between(0.85, 1.15))) {
        const from = random.below(this.#white.length - CLAP_SAMPLES);
        let size = loudness * random.gain(-6, 0);
        for (let i = 0, value = 0, previous = 0; i < Math.min(CLAP_SAMPLES, length - start); i++, size *= decay) {
          const next = size * this.#white[from + i] + feedback * value - radius * radius * previous;
          previous = value;
          value = next;
          signal[start + i] += value;
        }
      }
    }
    return signal;
  }
}

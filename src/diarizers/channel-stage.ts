import { MixDown } from '../audio/channels.js';
import { Copies, compare } from '../audio/copies.js';
import { Resampler } from '../audio/resampler.js';
import { EchoGate } from '../features/echo-gate.js';
import { temporary, unfilledTemporary } from '../kernels/runtime.js';
import { deinterleave } from '../kernels/samples.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import type { Warning } from '../protocol/result.js';

/** How long it takes to notice that channels have begun or ceased to be copies. */
const COPY_MEMORY_SECONDS = 1;

const SAME_SOUND: Warning = {
  code: 'same_sound_on_channels',
  message: 'Every channel carries the same sound, so splitting them cannot tell who is on which.',
};

export interface ChannelStage {
  /** Takes a block of interleaved samples, and returns a temporary block of each signal to diarize. */
  push(samples: Float32Array): Float32Array[];
  readonly warnings: Warning[];
}

type Format = Omit<AudioFormat, 'encoding'>;

/** One signal at `toRate`, made of all the channels. */
export function mixedChannels({ channels, sample_rate }: Format, toRate: number): ChannelStage {
  const mixDown = new MixDown(channels, sample_rate);
  const resampler = new Resampler(sample_rate, toRate);
  return { push: (samples) => [resampler.push(mixDown.push(samples))], warnings: [] };
}

/**
 * A signal at `toRate` for each of several channels, without what it hears of the others. Sound that all of them
 * carry alike belongs to none, so from the first such block on there is one more signal, which holds that sound.
 */
export class SplitChannels implements ChannelStage {
  readonly #resamplers: Resampler[];
  readonly #gate: EchoGate;
  readonly #lately: Copies;
  readonly #throughout: Copies;
  #hasShared = false;

  constructor(
    { channels, sample_rate }: Format,
    private readonly toRate: number,
  ) {
    this.#resamplers = Array.from({ length: channels }, () => new Resampler(sample_rate, toRate));
    this.#gate = new EchoGate(channels, toRate);
    this.#lately = new Copies(channels);
    this.#throughout = new Copies(channels);
  }

  get warnings(): Warning[] {
    return this.#throughout.atAnyLevel ? [SAME_SOUND] : [];
  }

  push(samples: Float32Array): Float32Array[] {
    const resamplers = this.#resamplers;
    const blocks = deinterleave(samples, resamplers.length).map((own, channel) => resamplers[channel].push(own));
    const comparison = compare(blocks);
    const { length } = blocks[0];
    const ungated = unfilledTemporary(length);
    ungated.set(blocks[0]);
    this.#gate.push(blocks);
    // A hum that the channels share is no sign that their speakers are shared too.
    if (this.#gate.heardSound) {
      this.#lately.add(comparison, Math.exp(-length / this.toRate / COPY_MEMORY_SECONDS));
      this.#throughout.add(comparison);
    }
    if (!this.#lately.atOneLevel) return this.#hasShared ? [...blocks, temporary(length)] : blocks;
    this.#hasShared = true;
    return [...blocks.map((block) => block.fill(0)), ungated];
  }
}

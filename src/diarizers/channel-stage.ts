import { MixDown } from '../audio/channels.js';
import { Resampler } from '../audio/resampler.js';
import { EchoGate } from '../features/echo-gate.js';
import { deinterleave } from '../kernels/samples.js';
import type { AudioFormat } from '../protocol/audio-format.js';

/** Takes a block of interleaved samples, and returns a block of each signal to diarize. */
export type ChannelStage = (samples: Float32Array) => Float32Array[];

/** One signal at `toRate`, made of all the channels. */
export function mixedChannels({ channels, sample_rate }: Omit<AudioFormat, 'encoding'>, toRate: number): ChannelStage {
  const mixDown = new MixDown(channels, sample_rate);
  const resampler = new Resampler(sample_rate, toRate);
  return (samples) => [resampler.push(mixDown.push(samples))];
}

/** A signal at `toRate` for each channel, without its echo of the others. */
export function splitChannels({ channels, sample_rate }: Omit<AudioFormat, 'encoding'>, toRate: number): ChannelStage {
  const resamplers = Array.from({ length: channels }, () => new Resampler(sample_rate, toRate));
  const gate = new EchoGate(channels, toRate);
  return (samples) => gate.push(deinterleave(samples, channels).map((own, channel) => resamplers[channel].push(own)));
}

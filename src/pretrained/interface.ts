import { MAX_EMBEDDED_SAMPLES, MIN_EMBEDDED_SAMPLES, type NetworkRequest, WINDOW_SAMPLES } from './requests.js';

/** Samples are at 16 kHz, with a full scale of 1. They are copied at once, and the same ones always give the same output. */
export interface PretrainedNetworks {
  /** Each is a name and the start of the file's SHA-256, so that it identifies the weights. */
  readonly ids: { segmentation: string; speaker: string | null };
  /** Takes 160,000 samples, and gives 589 rows of 7 log probabilities. */
  segment(window: Float32Array): Promise<Float32Array>;
  /** Takes 0.3 to 10 s, and gives a speaker embedding of length 1. It is absent when there is no speaker model. */
  embed?: (samples: Float32Array) => Promise<Float32Array>;
  /** Rejects the requests that have no answer yet. */
  close(): Promise<void>;
}

/** Puts the interface in front of whatever answers the requests. */
export function networksOver(
  ids: PretrainedNetworks['ids'],
  run: (request: NetworkRequest) => Promise<Float32Array>,
  close: () => Promise<void>,
): PretrainedNetworks {
  const method = (network: NetworkRequest['network'], least: number, most: number) => async (samples: Float32Array) => {
    if (samples.length < least || samples.length > most) {
      const range = least === most ? least : `${least} to ${most}`;
      throw new RangeError(`The ${network} network takes ${range} samples, but was given ${samples.length}.`);
    }
    return run({ network, samples: samples.slice() });
  };
  return {
    ids,
    segment: method('segmentation', WINDOW_SAMPLES, WINDOW_SAMPLES),
    ...(ids.speaker !== null && { embed: method('speaker', MIN_EMBEDDED_SAMPLES, MAX_EMBEDDED_SAMPLES) }),
    close,
  };
}

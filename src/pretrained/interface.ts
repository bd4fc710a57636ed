import {
  MAX_EMBEDDED_SAMPLES,
  MAX_WINDOWS,
  MIN_EMBEDDED_SAMPLES,
  type NetworkRequest,
  WINDOW_SAMPLES,
} from './requests.js';

/** Samples are at 16 kHz, with a full scale of 1. They are copied at once, and the same ones always give the same output. */
export interface PretrainedNetworks {
  /** Each is a name and the start of the file's SHA-256, so that it identifies the weights. */
  readonly ids: { segmentation: string; speaker: string | null };
  /** How many requests run at once, where that is known. */
  readonly threads?: number;
  /** Takes 1 to 8 windows of 160,000 samples, end to end, and gives 589 rows of 7 log probabilities for each. */
  segment(windows: Float32Array): Promise<Float32Array>;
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
  const ask = (network: NetworkRequest['network'], samples: Float32Array) => run({ network, samples: samples.slice() });
  async function segment(windows: Float32Array): Promise<Float32Array> {
    const count = windows.length / WINDOW_SAMPLES;
    if (Number.isInteger(count) && count >= 1 && count <= MAX_WINDOWS) return ask('segmentation', windows);
    throw wrongLength('segmentation', `1 to ${MAX_WINDOWS} windows of ${WINDOW_SAMPLES}`, windows);
  }
  async function embed(samples: Float32Array): Promise<Float32Array> {
    const { length } = samples;
    if (length >= MIN_EMBEDDED_SAMPLES && length <= MAX_EMBEDDED_SAMPLES) return ask('speaker', samples);
    throw wrongLength('speaker', `${MIN_EMBEDDED_SAMPLES} to ${MAX_EMBEDDED_SAMPLES}`, samples);
  }
  return { ids, segment, ...(ids.speaker !== null && { embed }), close };
}

function wrongLength(network: NetworkRequest['network'], range: string, { length }: Float32Array): RangeError {
  return new RangeError(`The ${network} network takes ${range} samples, but was given ${length}.`);
}

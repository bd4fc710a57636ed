import { type InferenceSession, Tensor } from 'onnxruntime-node';
import { WhospokeError } from '../errors.js';
import { SAMPLE_RATE } from '../features/spectrogram.js';
import { dot } from '../kernels/matrix.js';
import type { NetworkFile } from '../models/resources.js';
import { KALDI_BANDS, kaldiFeatures } from './kaldi-features.js';
import { readModel, SPEAKER_MODEL_CHOICES } from './model-files.js';
import { readOnnxMetadata } from './onnx-metadata.js';
import { openSession, runSession } from './session.js';

const PCM_SCALE = 32768;
/** The makers' own exports have no metadata, but each names its input and output in its own way. */
const FRAMEWORK_BY_NAMES: Record<string, string> = { 'feats embs': 'wespeaker', 'feature embedding': '3d-speaker' };

/** Opens a WeSpeaker or 3D-Speaker file as a function from samples to an embedding of length 1. */
export async function openSpeakerNetwork(file: NetworkFile): Promise<(samples: Float32Array) => Promise<Float32Array>> {
  const refuse = (reason: string): never => {
    throw new WhospokeError(
      'invalid_speaker_model',
      `${file.path} cannot be the speaker model, because ${reason}. ${SPEAKER_MODEL_CHOICES}`,
    );
  };
  const model = await readModel(file);
  const session = await openSession(model).catch((error) => refuse(`ONNX Runtime cannot load it (${error.message})`));
  const metadata = readOnnxMetadata(model);
  const framework =
    metadata.get('framework') ?? FRAMEWORK_BY_NAMES[[...session.inputNames, ...session.outputNames].join(' ')];
  const fault = faultInMetadata(framework, metadata) ?? faultInShapes(session);
  if (fault) refuse(fault);
  const isNormalised = (metadata.get('normalize_samples') ?? (framework === 'wespeaker' ? '0' : '1')) !== '0';

  return async (samples) => {
    // Both makers train on features less their mean, although sherpa-onnx's copies of WeSpeaker's files do not say so.
    const features = kaldiFeatures(samples, isNormalised ? 1 : PCM_SCALE);
    const input = new Tensor(features, [1, features.length / KALDI_BANDS, KALDI_BANDS]);
    const embedding = await runSession(session, input).catch((error) => refuse(`it failed to run (${error.message})`));
    const length = Math.sqrt(dot(embedding, embedding));
    // A network may have no answer for digital silence.
    if (!(length > 0 && length < Infinity)) return embedding.fill(embedding.length ** -0.5);
    return embedding.map((value) => value / length);
  };
}

function faultInMetadata(framework: string | undefined, metadata: Map<string, string>): string | undefined {
  if (!framework) return 'neither its metadata nor the names of its input and output are those of a speaker model';
  if (!Object.values(FRAMEWORK_BY_NAMES).includes(framework)) return `it was made with ${framework}`;
  const rate = metadata.get('sample_rate') ?? SAMPLE_RATE;
  if (Number(rate) !== SAMPLE_RATE) return `it takes audio at ${rate} Hz, and not at ${SAMPLE_RATE}`;
  const normalisation = metadata.get('feature_normalize_type') || 'global-mean';
  return normalisation === 'global-mean' ? undefined : `its features are normalised by ${normalisation}`;
}

function faultInShapes({ inputMetadata, outputMetadata }: InferenceSession): string | undefined {
  const [input, output] = [inputMetadata, outputMetadata].map(([value, another]) =>
    value?.isTensor && value.type === 'float32' && !another ? value.shape : undefined,
  );
  if (!input || !output) return 'it does not have one input and one output, both of 32-bit floats';
  const [, frames, bands] = input;
  if (input.length !== 3 || typeof frames === 'number' || (typeof bands === 'number' && bands !== KALDI_BANDS))
    return `its input has the shape [${input.join(', ')}], and not any number of frames of ${KALDI_BANDS} bands`;
  // A file need not state the shape of its output.
  return output.length <= 2 ? undefined : `its output has the shape [${output.join(', ')}], and is not one embedding`;
}

import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { modelInfoSchema } from '../protocol/models.js';
import type { Model, ModelCard, Weights } from './model.js';
import { DEFAULT_CALIBRATION, EARLIER_CALIBRATIONS } from './settings.js';
import { weightsSchema } from './weights-schema.js';

// A model file is gzipped JSON, so gzip's checksum covers all of it. weights-schema.ts defines the weights.

export const MODEL_EXTENSION = '.whospoke';
const FORMAT = 'whospoke-model';
const FORMAT_VERSION = 2;
const MAX_UNPACKED_BYTES = 64 << 20;

const envelopeSchema = z.object({ format: z.literal(FORMAT), format_version: z.int() });

const fileSchema = envelopeSchema.extend({
  card: modelInfoSchema.shape.card,
  weights: weightsSchema,
});

export function encodeModel(weights: Weights, card: ModelCard): Buffer {
  return gzipSync(JSON.stringify(fileSchema.encode({ format: FORMAT, format_version: FORMAT_VERSION, card, weights })));
}

export function decodeModel(bytes: Uint8Array, id: string): Model {
  const refusal = (reason: string): WhospokeError => new WhospokeError('invalid_model', `Model ${id} ${reason}.`);
  let content: unknown;
  try {
    content = JSON.parse(gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).toString());
  } catch (error) {
    throw refusal(`is damaged, or is not a file made by "whospoke train" (${(error as Error).message})`);
  }
  const version = envelopeSchema.safeParse(content).data?.format_version;
  if (version === undefined) throw refusal('is not a file made by "whospoke train"');
  if (version > FORMAT_VERSION) throw refusal(`has format ${version}, which needs a newer whospoke`);
  const file = fileSchema.safeParse(version === 1 ? fromFormat1(content as { weights?: object }, bytes) : content);
  if (!file.success)
    throw refusal(`is not valid: ${file.error.issues[0].path.join('.')} ${file.error.issues[0].message}`);
  return { ...file.data.weights, id, card: file.data.card };
}

/** Format 1 had other names for the networks, and left their delays and settings to the program. */
function fromFormat1(content: { weights?: object }, bytes: Uint8Array): object {
  const { activity, voice, ...rest }: { activity?: unknown; voice?: unknown } = content.weights ?? {};
  const settings = {
    ...DEFAULT_CALIBRATION,
    ...EARLIER_CALIBRATIONS[createHash('sha256').update(bytes).digest('hex')],
  };
  const delays = { earlySpeech: 2, speech: 12, embedding: 2 };
  return { ...content, weights: { ...rest, vad: activity, embedding: voice, delays, settings } };
}

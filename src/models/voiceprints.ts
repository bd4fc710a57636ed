import { createHash } from 'node:crypto';
import { WhospokeError } from '../errors.js';
import { BUILT_IN_MODELS, builtInModel } from './built-in.js';
import type { Model, TunedModel } from './model.js';
import type { KnownSpeaker, Voiceprint } from './resources.js';

/** The built-in weights of the time when voiceprints did not yet say what made them. */
export const FIRST_EMBEDDING = 'whospoke@0e3736053195';
const ID_DIGITS = 12;
const NAMES_SHOWN = 5;

const embeddingIds = new WeakMap<TunedModel, string>();

/** Stands for the weights of a model's embedding, whatever its file is called and however that is packed or calibrated. */
export function embeddingIdOf(model: TunedModel): string {
  let id = embeddingIds.get(model);
  if (!id) {
    const hash = createHash('sha256');
    for (const { weights, biases } of model.embedding.layers) hash.update(weights).update(biases);
    id = `whospoke@${hash.digest('hex').slice(0, ID_DIGITS)}`;
    embeddingIds.set(model, id);
  }
  return id;
}

/** The built-in model that made all these voiceprints, which may be an earlier one, or else the present one. */
export function builtInModelFor(known: readonly KnownSpeaker[]): Model {
  const makers = new Set(known.map(({ voiceprint }) => (voiceprint.own ?? voiceprint).model ?? FIRST_EMBEDDING));
  const isMaker = (model: Model) => model.kind === 'tuned' && makers.has(embeddingIdOf(model));
  return builtInModel((makers.size === 1 && BUILT_IN_MODELS.find((id) => isMaker(builtInModel(id)))) || 'tuned');
}

/**
 * Each person's voiceprint by the weights `wanted`, or an error that names those who have none. Voiceprints that do not
 * say what made them count as those of `unsaid`.
 */
export function voiceprintsBy(wanted: string, known: readonly KnownSpeaker[], unsaid?: string): KnownSpeaker[] {
  const fits = (voiceprint?: Voiceprint) => voiceprint && (voiceprint.model ?? unsaid) === wanted;
  const found = new Map<string, Voiceprint>();
  for (const { name, voiceprint } of known) {
    const fitting = [voiceprint, voiceprint.own].find(fits);
    if (fitting) found.set(name, fitting);
  }
  const lacking = [...new Set(known.map(({ name }) => name))].filter((name) => !found.has(name));
  if (lacking.length === 0) return [...found].map(([name, voiceprint]) => ({ name, voiceprint }));
  const more = lacking.length > NAMES_SHOWN ? ` and ${lacking.length - NAMES_SHOWN} more` : '';
  const advice = wanted.startsWith('whospoke@')
    ? 'Enrol them again with this model, or use the model that made their voiceprints.'
    : 'Enrol them again with preset=accurate, which serves both presets, or ask for preset=tuned.';
  throw new WhospokeError(
    'group_model',
    `Voices are recognised here by ${wanted}, which made no voiceprint of ${lacking.slice(0, NAMES_SHOWN).join(', ')}${more}. ${advice}`,
  );
}

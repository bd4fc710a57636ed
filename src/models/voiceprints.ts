import { createHash } from 'node:crypto';
import { WhospokeError } from '../errors.js';
import { dot } from '../kernels/matrix.js';
import { BUILT_IN_MODELS, builtInModel } from './built-in.js';
import type { Model, TunedModel } from './model.js';
import type { KnownSpeaker, Voiceprint } from './resources.js';
import { DEFAULT_CALIBRATION, GENERAL_SETTINGS } from './settings.js';

/** The built-in weights of the time when voiceprints did not yet say what made them. */
export const FIRST_EMBEDDING = 'whospoke@0e3736053195';
const OURS = 'whospoke@';
const ID_DIGITS = 12;
const NAMES_SHOWN = 5;

const embeddingIds = new WeakMap<TunedModel, string>();

/** Stands for the weights of a model's embedding, whatever its file is called and however that is packed or calibrated. */
export function embeddingIdOf(model: TunedModel): string {
  let id = embeddingIds.get(model);
  if (!id) {
    const hash = createHash('sha256');
    for (const { weights, biases } of model.embedding.layers) hash.update(weights).update(biases);
    id = `${OURS}${hash.digest('hex').slice(0, ID_DIGITS)}`;
    embeddingIds.set(model, id);
  }
  return id;
}

/**
 * Says in a voiceprint which of our weights made it. A program may keep only the direction, so that says something too:
 * every embedding has an even width, and all but the first weights' directions end in a further zero.
 */
export function signed(voiceprint: Voiceprint, model: string): Voiceprint {
  const direction = model === FIRST_EMBEDDING ? voiceprint.direction : Float32Array.of(...voiceprint.direction, 0);
  return { ...voiceprint, direction, model };
}

/** The weights that made a voiceprint. One that does not say is by `unsaid`, unless its direction shows it to be `later`. */
function makerOf({ model, direction }: Voiceprint, later: string, unsaid?: string): string | undefined {
  return model ?? (direction.length % 2 === 1 ? later : unsaid);
}

/** The built-in model that made all these voiceprints, which may be an earlier one, or else the present one. */
export function builtInModelFor(known: readonly KnownSpeaker[]): Model {
  const makers = new Set(known.map(({ voiceprint }) => makerOf(ownOf(voiceprint), 'tuned', FIRST_EMBEDDING)));
  const isMaker = (model: Model) => model.kind === 'tuned' && makers.has(embeddingIdOf(model));
  return builtInModel((makers.size === 1 && BUILT_IN_MODELS.find((id) => isMaker(builtInModel(id)))) || 'tuned');
}

/**
 * Each person's voiceprint by the large speaker model if they have one, or else by our weights `ours`. An error names
 * those who have neither. Voiceprints that do not say what made them count as those of `unsaid`.
 */
export function voiceprintsBy(
  { ours, large }: { ours: string; large?: string | null },
  known: readonly KnownSpeaker[],
  unsaid?: string,
): KnownSpeaker[] {
  const found = new Map<string, Voiceprint>();
  for (const wanted of large ? [ours, large] : [ours]) {
    for (const { name, voiceprint } of known) {
      const fitting = [voiceprint, voiceprint.own].find((each) => each && makerOf(each, ours, unsaid) === wanted);
      if (fitting) found.set(name, fitting);
    }
  }
  const lacking = [...new Set(known.map(({ name }) => name))].filter((name) => !found.has(name));
  if (lacking.length === 0) return [...found].map(([name, voiceprint]) => ({ name, voiceprint }));
  const more = lacking.length > NAMES_SHOWN ? ` and ${lacking.length - NAMES_SHOWN} more` : '';
  const advice = 'Enrol them again with this model, or use the model that made their voiceprints.';
  throw new WhospokeError(
    'group_model',
    `Voices are recognised here by ${ours}, which made no voiceprint of ${lacking.slice(0, NAMES_SHOWN).join(', ')}${more}. ${advice}`,
  );
}

/** Throws if a voiceprint that passes for one of our own has another width, as one that lost part of itself would. */
export function assertWidths(known: readonly KnownSpeaker[], width: number): void {
  for (const { name, voiceprint } of known) {
    if (isByLargeModel(voiceprint) || [width, width + 1].includes(voiceprint.direction.length)) continue;
    const message = `The voiceprint of ${name} has ${voiceprint.direction.length} numbers, but this model's have ${width}. Save each voiceprint whole, with all its fields.`;
    throw new WhospokeError('group_model', message);
  }
}

export function isByLargeModel({ own, model = OURS }: Voiceprint): boolean {
  return own !== undefined || !model.startsWith(OURS);
}

/** The part of a voiceprint that our own embedding made. */
export function ownOf(voiceprint: Voiceprint): Voiceprint {
  return voiceprint.own ?? voiceprint;
}

/**
 * One voiceprint of all the speech behind several, which our same weights made. Of the large speaker models among them,
 * the last one's is kept.
 */
export function combine(voiceprints: readonly Voiceprint[]): Voiceprint {
  const own = meanOf(voiceprints.map(ownOf));
  const large = voiceprints.filter((each) => each.own);
  const latest = large.filter(({ model }) => model === large[large.length - 1].model);
  return latest.length > 0 ? { ...meanOf(latest), own } : own;
}

function meanOf(voiceprints: Voiceprint[]): Voiceprint {
  const [{ direction: first, model }] = voiceprints;
  const sum = first.map((_, d) => voiceprints.reduce((sum, each) => sum + each.seconds * (each.direction[d] ?? 0), 0));
  const length = Math.hypot(...sum) || 1;
  const seconds = voiceprints.reduce((sum, each) => sum + each.seconds, 0);
  return { direction: sum.map((value) => value / length), seconds, ...(model && { model }) };
}

/** Whether two voiceprints of one group are as close as a voice must be to one of them to get its name. */
export function areAlike(a: Voiceprint, b: Voiceprint): boolean {
  if (a.own && b.own && a.model === b.model) return dot(a.direction, b.direction) > GENERAL_SETTINGS.recognisedByProbes;
  const [shorter, longer] = [a, b].map((each) => ownOf(each).direction).sort((x, y) => x.length - y.length);
  return dot(shorter, longer) > DEFAULT_CALIBRATION.recognised;
}

/** Throws unless so many seconds of clear speech are enough to know a voice by. */
export function assertEnoughSpeech(seconds: number): void {
  const { voiceprintWeight } = GENERAL_SETTINGS;
  if (seconds >= voiceprintWeight) return;
  const heard = (Math.floor(10 * Math.max(0, seconds)) / 10).toFixed(1);
  const message = `Enrolling takes ${voiceprintWeight} s of clear speech, and there are ${heard} s.`;
  throw new WhospokeError('too_little_speech', message);
}

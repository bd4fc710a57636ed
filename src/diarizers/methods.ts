import { WhospokeError } from '../errors.js';
import { builtInModel } from '../models/built-in.js';
import type { Model, Weights } from '../models/model.js';
import { type MethodName, type MethodOptions, MODEL_KINDS, methodOf, type Options } from '../protocol/options.js';
import type { Method } from './method.js';
import { OpenPaperMethod } from './open-paper/method.js';
import { SAMPLE_RATES } from './open-paper/segmenter.js';
import { TelephonePaperMethod } from './telephone-paper/method.js';
import { BatchMethod } from './tuned/batch.js';
import { LiveMethod } from './tuned/live.js';
import type { TunedContext } from './tuned/method.js';

export interface MethodContext extends TunedContext {
  /** Takes the place of the method's built-in model. */
  model: Model | undefined;
  batch: boolean;
  /** That of the recording. */
  sampleRate: number;
}

/** How to open each method for one signal. `protocol/options.ts` has the options that each takes. */
const methods: { [Name in MethodName]: (options: MethodOptions[Name], context: MethodContext) => Method } = {
  tuned: (options, context) =>
    new (context.batch ? BatchMethod : LiveMethod)(modelOf('tuned', context.model, 'tuned'), options, context),
  'open-paper': (options, { model, sampleRate }) => {
    const band = sampleRate < SAMPLE_RATES.wideband ? 'narrowband' : 'wideband';
    return new OpenPaperMethod(modelOf('open-paper', model, `open-${band}`), options);
  },
  'telephone-paper': (options, { ownChannel }) => new TelephonePaperMethod(options, ownChannel ? 1 : 2),
};

export function createMethod(options: Options, context: MethodContext): Method {
  return methods[methodOf(options)](options as never, context);
}

function modelOf<Kind extends Weights['kind']>(
  kind: Kind,
  given: Model | undefined,
  builtIn: string,
): Extract<Model, { kind: Kind }> {
  const model = given ?? builtInModel(builtIn);
  if (model.kind === kind) return model as Extract<Model, { kind: Kind }>;
  throw new WhospokeError('invalid_option', `Model ${model.id} is for preset=${MODEL_KINDS[model.kind].preset}.`);
}

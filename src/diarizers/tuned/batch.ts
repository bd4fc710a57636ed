import type { Model, TunedModel } from '../../models/model.js';
import type { TunedOptions } from '../../protocol/options.js';
import { roundToMilliseconds } from '../../timeline/segment.js';
import { HORIZON_SECONDS, type TunedContext, TunedMethod } from './method.js';

/** How much of a recording is held and labelled together. */
const HELD_SECONDS = 3 * 3600;
const BLOCK_SECONDS = 0.96;
const BLOCKS_PER_REVIEW = 8;

/** Holds a recording's speech, and labels all of it at the end. */
export class BatchMethod extends TunedMethod {
  #blocks = 0;

  constructor(model: Model<TunedModel>, options: TunedOptions, context: TunedContext) {
    super(model, options, context, BLOCK_SECONDS, true);
  }

  protected advance(samples: Float32Array): void {
    const now = ++this.#blocks * BLOCK_SECONDS - (this.refiner?.lag ?? 0);
    const horizon = roundToMilliseconds(now - HORIZON_SECONDS);
    this.hear(samples);
    if (this.#blocks % BLOCKS_PER_REVIEW === 0) this.review(horizon);
    if (horizon > this.reporter.sentTo + HELD_SECONDS) this.work ??= this.conclude(horizon, false);
  }
}

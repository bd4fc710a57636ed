import type { Model, TunedModel } from '../../models/model.js';
import type { TunedOptions } from '../../protocol/options.js';
import { roundToMilliseconds } from '../../timeline/segment.js';
import { HORIZON_SECONDS, type TunedContext, TunedMethod } from './method.js';

/** How often the whole horizon is gone over, and corrections are sent. */
const REVIEW_SECONDS = 3.84;
/** Under this latency blocks are short, which costs more and leaves more of it for looking ahead. */
const HASTY_LATENCY = 0.8;

/** Labels a stream as it comes, and corrects the last two minutes as more is known. */
export class LiveMethod extends TunedMethod {
  readonly #latency: number;
  #blocks = 0;

  constructor(model: Model<TunedModel>, options: TunedOptions, context: TunedContext) {
    const { latency = 1 } = options;
    super(model, options, context, latency < HASTY_LATENCY ? 0.08 : 0.32, false);
    this.#latency = latency;
  }

  protected advance(samples: Float32Array): void {
    const { detector, reporter, blockSeconds } = this;
    const now = ++this.#blocks * blockSeconds;
    this.hear(samples);
    const horizon = roundToMilliseconds(now - HORIZON_SECONDS);
    const isReviewDue = this.#blocks % Math.round(REVIEW_SECONDS / blockSeconds) === 0;
    const changed = isReviewDue && this.review(horizon);
    reporter.merge(this.clustering.regroup());
    if (changed) reporter.correct(this.turnsFrom(reporter.settledTo));
    if (isReviewDue) this.settle(horizon);
    // Labels must stay within the latency of the audio until the next block is whole.
    const to = roundToMilliseconds(Math.min(detector.heardTo, now + blockSeconds - this.#latency));
    reporter.extend(this.turnsFrom(reporter.sentTo), to);
  }
}

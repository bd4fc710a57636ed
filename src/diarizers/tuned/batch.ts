import { roundToMilliseconds } from '../../timeline/segment.js';
import type { MethodEvent } from '../method.js';
import { HORIZON_SECONDS, TunedMethod } from './method.js';

/** How much of a recording is held and labelled together. */
const HELD_SECONDS = 3 * 3600;
const BLOCKS_PER_REVIEW = 8;

/** Holds a recording's speech, and labels all of it at the end. */
export class BatchMethod extends TunedMethod {
  readonly blockSeconds = 0.96;
  #blocks = 0;
  /** Whether anyone has spoken since the last review. */
  #heard = false;

  push(samples: Float32Array): MethodEvent[] {
    const { frontEnd, detector, clustering, reporter } = this;
    const horizon = roundToMilliseconds(++this.#blocks * this.blockSeconds - HORIZON_SECONDS);
    const speech = detector.push(frontEnd.push(samples));
    reporter.merge(clustering.add(speech));
    this.#heard ||= speech.subsegments.length > 0;
    if (this.#blocks % BLOCKS_PER_REVIEW === 0) {
      if (this.#heard) reporter.merge(clustering.review(horizon));
      this.#heard = false;
    }
    if (horizon > reporter.sentTo + HELD_SECONDS) this.work = this.conclude(horizon, false);
    return reporter.takeEvents();
  }
}

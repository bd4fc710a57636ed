import { roundToMilliseconds } from '../../timeline/segment.js';
import type { MethodEvent } from '../method.js';
import { HORIZON_SECONDS, TunedMethod } from './method.js';

/** How often the whole horizon is gone over, and corrections are sent. */
const REVIEW_SECONDS = 3.84;
/** Under this latency blocks are short, which costs more and leaves more of it for looking ahead. */
const HASTY_LATENCY = 0.8;

/** Labels a stream as it comes, and corrects the last two minutes as more is known. */
export class LiveMethod extends TunedMethod {
  readonly #latency = this.options.latency ?? 1;
  readonly blockSeconds = this.#latency < HASTY_LATENCY ? 0.08 : 0.32;
  #blocks = 0;
  /** Whether anyone has spoken since the last review. */
  #heard = false;

  push(samples: Float32Array): MethodEvent[] {
    const { frontEnd, detector, clustering, reporter, blockSeconds } = this;
    const now = ++this.#blocks * blockSeconds;
    const speech = detector.push(frontEnd.push(samples));
    reporter.merge(clustering.add(speech));
    this.#heard ||= speech.subsegments.length > 0;
    if (this.#blocks % Math.round(REVIEW_SECONDS / blockSeconds) === 0) this.#review(now);
    // Labels must stay within the latency of the audio until the next block is whole.
    const to = roundToMilliseconds(Math.min(detector.heardTo, now + blockSeconds - this.#latency));
    reporter.extend(this.turnsFrom(reporter.sentTo), to);
    return reporter.takeEvents();
  }

  #review(now: number): void {
    const horizon = roundToMilliseconds(now - HORIZON_SECONDS);
    if (this.#heard) this.reporter.merge(this.clustering.review(horizon));
    this.settle(horizon, this.#heard);
    this.#heard = false;
  }
}

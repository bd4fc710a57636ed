import type { PcmFormat } from '../audio/encodings.js';
import type { Result, Warning } from '../protocol/result.js';

/** The pace is measured over spans of at least this long, and judged on the latest ones. */
const SPAN_SECONDS = 2;
const MIN_SPANS = 4;
const MAX_SPANS = 150;
/** A pace is steady when this share of the spans are within the jitter of their median. */
const STEADY_SHARE = 0.7;
const JITTER = 0.15;
/** How near the pace must be to the one that a mistake would give. */
const TOLERANCE = 0.04;
/** Audio that waits longer than this for its turn comes at the server's pace, not the sender's. */
const MAX_WAIT_MILLISECONDS = 250;
const COMMON_RATES = [8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000];
/** What a wrong number of channels or size of sample does to the pace. */
const COMMON_FACTORS = [0.5, 2, 3];

interface Span {
  /** By the clock. */
  seconds: number;
  audioSeconds: number;
  /** The audio that was followed by more just as it would have finished playing. */
  punctualSeconds: number;
  isHeldUp: boolean;
}

const emptySpan = (): Span => ({ seconds: 0, audioSeconds: 0, punctualSeconds: 0, isHeldUp: false });
const paceOf = ({ audioSeconds, seconds }: Span) => audioSeconds / seconds;
const isNear = (value: number, target: number, tolerance: number) => Math.abs(value / target - 1) <= tolerance;

/** Notices a live source whose audio comes steadily faster or slower than its declared format would have it. */
export class PaceCheck {
  readonly #format: PcmFormat;
  readonly #spans: Span[] = [];
  #span = emptySpan();
  /** When the latest message was read, and the audio in it. */
  #readAt: number | undefined;
  #messageSeconds = 0;

  constructor(format: PcmFormat) {
    this.#format = format;
  }

  /** Counts samples that were read from the socket at `readAt`, in milliseconds since 1970. */
  push(sampleCount: number, readAt: number): void {
    if (this.#readAt !== undefined && readAt !== this.#readAt) this.#closeMessage((readAt - this.#readAt) / 1000);
    this.#readAt = readAt;
    this.#messageSeconds += sampleCount / (this.#format.sample_rate * this.#format.channels);
    this.#span.isHeldUp ||= Date.now() - readAt > MAX_WAIT_MILLISECONDS;
  }

  /** Time in which the sender says that there is no audio tells nothing of its pace. */
  gap(): void {
    this.#span = emptySpan();
    this.#readAt = undefined;
    this.#messageSeconds = 0;
  }

  /** The result, with a warning if the pace so far calls for one. A pace that comes right later leaves none. */
  annotate(result: Result): Result {
    const warning = this.#warning();
    return warning ? { ...result, warnings: [...(result.warnings ?? []), warning] } : result;
  }

  #closeMessage(seconds: number): void {
    const span = this.#span;
    span.seconds += seconds;
    span.audioSeconds += this.#messageSeconds;
    if (isNear(this.#messageSeconds, seconds, JITTER)) span.punctualSeconds += this.#messageSeconds;
    this.#messageSeconds = 0;
    if (span.seconds < SPAN_SECONDS) return;
    if (this.#spans.push(span) > MAX_SPANS) this.#spans.shift();
    this.#span = emptySpan();
  }

  /** Seconds of audio for each second of the clock, if that is steady. */
  #steadyPace(): number | undefined {
    const median = this.#spans.map(paceOf).sort((a, b) => a - b)[this.#spans.length >> 1];
    // Push-to-talk can average any pace, but is punctual while the button is down.
    const steady = this.#spans.filter(
      (span) => !span.isHeldUp && span.punctualSeconds < span.audioSeconds / 4 && isNear(paceOf(span), median, JITTER),
    );
    if (steady.length < Math.max(MIN_SPANS, STEADY_SHARE * this.#spans.length)) return undefined;
    const total = (key: 'seconds' | 'audioSeconds') => steady.reduce((sum, span) => sum + span[key], 0);
    return total('audioSeconds') / total('seconds');
  }

  #warning(): Warning | undefined {
    const pace = this.#steadyPace();
    if (pace === undefined || isNear(pace, 1, JITTER)) return undefined;
    const declared = this.#format.sample_rate;
    const rate = COMMON_RATES.find((common) => isNear(pace * declared, common, TOLERANCE));
    const factor = COMMON_FACTORS.find((common) => isNear(pace, common, TOLERANCE));
    const causes = [
      rate && `its sample_rate is probably ${rate}`,
      factor && 'its channels or encoding are not as declared',
    ].filter(Boolean);
    if (causes.length === 0) return undefined;
    return {
      code: 'sample_rate_mismatch',
      message:
        `The audio arrived at a steady ${Number(pace.toFixed(1))} times its declared rate of ${declared} Hz. ` +
        `If it is live, ${causes.join(', or ')}, and the times and speakers are wrong.`,
    };
  }
}

import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { withTemporaries, zeros } from '../../kernels/runtime.js';
import type { Model, TunedModel } from '../../models/model.js';
import type { Phase } from '../../protocol/events.js';
import { MAX_SPEAKERS, type TunedOptions } from '../../protocol/options.js';
import { roundToMilliseconds } from '../../timeline/segment.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Label, Method, MethodEvent } from '../method.js';
import { CellCutter } from './cells.js';
import { Listener } from './listener.js';
import { Reporter } from './reporter.js';
import { Tracker } from './tracker.js';
import { TraitReader } from './traits.js';
import type { Turn } from './turns.js';

/** How far back live labels may be corrected. It bounds a session's memory. */
export const HORIZON_SECONDS = 120;
/** How much of a whole recording is held and labelled together. */
const BATCH_SECONDS = 3 * 3600;
/** How often the whole horizon is gone over, and corrections are sent. Nobody waits for those of a batch. */
const REVIEW_SECONDS = { batch: 7.68, live: 3.84 };
/** A longer block costs less, and leaves less of the latency for looking ahead. */
const BLOCK_SECONDS = { batch: 0.96, live: 0.32, hasty: 0.08 };
const HASTY_LATENCY = 0.8;
/** Silence after the end, which brings the last of the audio through the networks. */
const FLUSH_SECONDS = 0.6;

export interface TunedSettings {
  /** Whether the channel is known to carry one party of a call. */
  oneParty: boolean;
  known: readonly KnownSpeaker[];
}

/** The tuned preset of both modes: voices spawned from the speech, adapted as they talk, and followed by an HMM. */
export class TunedMethod implements Method {
  readonly sampleRate = SAMPLE_RATE;
  readonly blockSeconds: number;
  readonly modelId: string;
  phase: Phase = 'following';
  readonly #listener: Listener;
  readonly #cutter = new CellCutter();
  readonly #tracker: Tracker;
  readonly #traits: TraitReader;
  readonly #reporter: Reporter;
  #blocks = 0;
  /** Whether anyone has spoken since the last review. */
  #heard = false;
  #work: Generator<void, void> | undefined;

  /** Options without a latency are those of a batch. */
  constructor(
    model: Model<TunedModel>,
    private readonly options: TunedOptions,
    { oneParty, known }: TunedSettings,
  ) {
    const { mode, speakers, max_speakers, latency, revise = true, gender, channel_names } = options;
    this.modelId = model.id;
    this.blockSeconds = BLOCK_SECONDS[latency === undefined ? 'batch' : latency < HASTY_LATENCY ? 'hasty' : 'live'];
    const isOnePerson = oneParty && (mode === 'telephone' || channel_names !== undefined);
    const assumed = isOnePerson ? 1 : mode === 'telephone' ? 2 : undefined;
    const most = speakers ?? max_speakers ?? assumed ?? MAX_SPEAKERS;
    this.#listener = withTemporaries(() => new Listener(model));
    this.#traits = new TraitReader(gender ? model.maleness : undefined, known);
    this.#reporter = new Reporter(revise, most, (speaker) => this.#traits.read(speaker));
    this.#tracker = new Tracker({ expected: speakers ?? assumed ?? 1, most }, (speaker, into) =>
      this.#reporter.merge(speaker, into),
    );
  }

  get busy(): boolean {
    return this.#work !== undefined;
  }

  push(samples: Float32Array): MethodEvent[] {
    const reporter = this.#reporter;
    const { latency } = this.options;
    this.#follow(samples);
    const now = ++this.#blocks * this.blockSeconds;
    const horizon = roundToMilliseconds(now - HORIZON_SECONDS);
    const reviewSeconds = REVIEW_SECONDS[latency === undefined ? 'batch' : 'live'];
    if (this.#blocks % Math.round(reviewSeconds / this.blockSeconds) === 0) {
      if (this.#heard) this.#tracker.review(horizon);
      if (latency !== undefined) this.#settle(horizon, this.#heard);
      this.#heard = false;
    }
    if (latency !== undefined) {
      // Labels must stay within `latency` of the audio until the next block is whole.
      const to = roundToMilliseconds(Math.min(this.#cutter.heardTo, now + this.blockSeconds - latency));
      reporter.extend(this.#turnsFrom(reporter.sentTo), to);
    } else if (horizon > reporter.sentTo + BATCH_SECONDS) {
      this.#work = this.#conclude(horizon, false);
    }
    return reporter.takeEvents();
  }

  end(duration: number): MethodEvent[] {
    this.#follow(zeros(FLUSH_SECONDS * SAMPLE_RATE));
    this.#work = this.#conclude(duration, true);
    return this.#reporter.takeEvents();
  }

  step(): MethodEvent[] {
    if (this.#work?.next().done) this.#work = undefined;
    return this.#reporter.takeEvents();
  }

  enrol(voice: number, name: string): { voiceprint: Voiceprint; events: MethodEvent[] } {
    const voiceprint = this.#traits.enrol(this.#reporter.speakerNumbered(voice), name);
    this.#reporter.describe();
    return { voiceprint, events: this.#reporter.takeEvents() };
  }

  unsentLabels(): Label[] {
    return this.#reporter.unsent(this.#turnsFrom(this.#reporter.sentTo));
  }

  #follow(samples: Float32Array): void {
    withTemporaries(() => {
      const cells = this.#cutter.push(this.#listener.push(samples));
      this.#heard ||= cells.cells.length > 0;
      this.#tracker.follow(cells);
    });
  }

  /** Sends the corrections, if there may be any, and then lets go of what lies before `time`. */
  #settle(time: number, changed: boolean): void {
    const reporter = this.#reporter;
    if (changed && this.options.revise) reporter.correct(this.#turnsFrom(reporter.settledTo));
    if (changed) reporter.describe();
    reporter.settle(time);
    this.#tracker.settle(time);
  }

  /** Goes over all that is held, and sends the labels up to `to` for good. */
  *#conclude(to: number, last: boolean): Generator<void, void> {
    const reporter = this.#reporter;
    const { revise = true, speakers } = this.options;
    yield* this.#tracker.conclude(revise ? reporter.settledTo : to - HORIZON_SECONDS);
    if (last && revise && speakers) yield* this.#tracker.makeUp(speakers, reporter.settledTo);
    const turns = this.#turnsFrom(reporter.sentTo);
    this.#settle(to, true);
    reporter.extend(turns, to);
    if (last) this.phase = 'finished';
  }

  #turnsFrom(time: number): Turn[] {
    return this.#tracker.turnsFrom(time, this.options.overlap);
  }
}

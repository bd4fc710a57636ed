import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Model, TunedModel } from '../../models/model.js';
import type { Phase } from '../../protocol/events.js';
import { MAX_SPEAKERS, type TunedOptions } from '../../protocol/options.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Label, Method, MethodEvent } from '../method.js';
import { Clustering } from './clustering.js';
import { type FrontEnd, NetworkFrontEnd } from './front-end.js';
import { Reporter } from './reporter.js';
import { CONTEXT_SECONDS, resegment, type Turn } from './resegmentation.js';
import { TraitReader } from './traits.js';
import { VoiceActivityDetector } from './voice-activity.js';

/** How far back the clustering looks again, and so how far back live labels may be corrected. It bounds memory. */
export const HORIZON_SECONDS = 120;
/** Silence after the end, which brings the last of the audio through the networks. */
const FLUSH_SECONDS = 0.6;

export interface TunedContext {
  /** Whether the signal is one channel's own, and so one party of a call. */
  ownChannel: boolean;
  known: readonly KnownSpeaker[];
  frontEnd?: FrontEnd;
}

/** The stages of the tuned preset. `LiveMethod` and `BatchMethod` say when each of them runs. */
export abstract class TunedMethod implements Method {
  readonly sampleRate = SAMPLE_RATE;
  abstract readonly blockSeconds: number;
  readonly modelId: string;
  phase: Phase = 'following';
  protected readonly frontEnd: FrontEnd;
  protected readonly detector: VoiceActivityDetector;
  protected readonly clustering: Clustering;
  protected readonly reporter: Reporter;
  protected work: Generator<undefined, void> | undefined;
  readonly #traits: TraitReader;

  constructor(
    model: Model<TunedModel>,
    protected readonly options: TunedOptions,
    { ownChannel, known, frontEnd = withTemporaries(() => new NetworkFrontEnd(model)) }: TunedContext,
  ) {
    const { mode, speakers, max_speakers, revise = true, gender, channel_names } = options;
    const isOnePerson = ownChannel && (mode === 'telephone' || channel_names !== undefined);
    const assumed = isOnePerson ? 1 : mode === 'telephone' ? 2 : undefined;
    const most = speakers ?? max_speakers ?? assumed ?? MAX_SPEAKERS;
    this.modelId = model.id;
    this.frontEnd = frontEnd;
    this.detector = new VoiceActivityDetector(model);
    this.clustering = new Clustering(
      model.embedding.width,
      { expected: speakers ?? assumed ?? 1, most },
      model.settings,
    );
    this.#traits = new TraitReader(gender ? model.maleness : undefined, known, model.settings);
    this.reporter = new Reporter(revise, most, (speaker) => this.#traits.read(speaker));
  }

  get busy(): boolean {
    return this.work !== undefined;
  }

  abstract push(samples: Float32Array): MethodEvent[];

  end(duration: number): MethodEvent[] {
    const speech = this.detector.push(this.frontEnd.push(temporary(FLUSH_SECONDS * SAMPLE_RATE)));
    this.reporter.merge(this.clustering.add(speech));
    this.work = this.conclude(duration, true);
    return this.reporter.takeEvents();
  }

  step(): MethodEvent[] {
    if (this.work?.next().done) this.work = undefined;
    return this.reporter.takeEvents();
  }

  enrol(speaker: number, name: string): { voiceprint: Voiceprint; events: MethodEvent[] } {
    const voiceprint = this.#traits.enrol(this.reporter.speakerNumbered(speaker), name);
    this.reporter.describe();
    return { voiceprint, events: this.reporter.takeEvents() };
  }

  unsentLabels(): Label[] {
    return this.reporter.unsent(this.turnsFrom(this.reporter.sentTo));
  }

  protected turnsFrom(time: number): Turn[] {
    return resegment(this.clustering, time, this.options.overlap);
  }

  /** Sends the corrections, if there may be any, and then lets go of what lies before `time`. */
  protected settle(time: number, changed: boolean): void {
    const { reporter } = this;
    if (changed && this.options.revise) reporter.correct(this.turnsFrom(reporter.settledTo));
    if (changed) reporter.describe();
    reporter.settle(time);
    this.clustering.assignment.settle(time - CONTEXT_SECONDS);
  }

  /** Goes over all that is held, and sends the labels up to `to` for good. */
  protected *conclude(to: number, last: boolean): Generator<undefined, void> {
    const { reporter } = this;
    const { revise = true, speakers } = this.options;
    const from = revise ? reporter.settledTo : to - HORIZON_SECONDS;
    reporter.merge(yield* this.clustering.conclude(from, last && revise ? speakers : undefined));
    const turns = this.turnsFrom(reporter.sentTo);
    this.settle(to, true);
    reporter.extend(turns, to);
    if (last) this.phase = 'finished';
  }
}

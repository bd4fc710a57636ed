import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { type Model, ROW_SECONDS, type TunedModel } from '../../models/model.js';
import type { PretrainedNetworks } from '../../pretrained/interface.js';
import type { Phase } from '../../protocol/events.js';
import { MAX_SPEAKERS, type TunedOptions } from '../../protocol/options.js';
import { roundToMilliseconds } from '../../timeline/segment.js';
import { Refiner } from '../accurate/refiner.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Label, Method, MethodEvent } from '../method.js';
import { Clustering } from './clustering.js';
import { type FrontEnd, NetworkFrontEnd } from './front-end.js';
import { makeUp } from './make-up.js';
import { Reporter } from './reporter.js';
import { CONTEXT_SECONDS, resegment, type Turn } from './resegmentation.js';
import type { Headcount } from './speakers.js';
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
  /** With these, the method is the accurate preset. */
  networks?: PretrainedNetworks;
}

/** A call is expected to have two parties, though a menu or a transfer may add more. One side of it has one. */
function headcountOf(options: TunedOptions, ownChannel: boolean): Headcount {
  const { mode, speakers, min_speakers = 1, max_speakers, channel_names } = options;
  const isOnePerson = ownChannel && (mode === 'telephone' || channel_names !== undefined);
  const least = speakers ?? min_speakers;
  const most = speakers ?? max_speakers ?? (isOnePerson ? least : MAX_SPEAKERS);
  return { least, expected: Math.min(most, Math.max(least, mode === 'telephone' && !isOnePerson ? 2 : 1)), most };
}

/** The stages of the tuned preset. `LiveMethod` and `BatchMethod` say when each of them runs. */
export abstract class TunedMethod implements Method {
  readonly sampleRate = SAMPLE_RATE;
  readonly modelId: string;
  phase: Phase = 'following';
  readonly #frontEnd: FrontEnd;
  protected readonly refiner: Refiner | undefined;
  protected readonly detector: VoiceActivityDetector;
  protected readonly clustering: Clustering;
  protected readonly reporter: Reporter;
  protected work: Generator<undefined, void> | undefined;
  readonly #traits: TraitReader;
  readonly #least: number;
  /** Whether anyone has spoken, or a pretrained network has answered, since the last review. */
  #heard = false;

  constructor(
    model: Model<TunedModel>,
    protected readonly options: TunedOptions,
    { ownChannel, known, networks, frontEnd = withTemporaries(() => new NetworkFrontEnd(model)) }: TunedContext,
    readonly blockSeconds: number,
    batch: boolean,
  ) {
    const { revise = true, gender } = options;
    const headcount = headcountOf(options, ownChannel);
    this.modelId = model.id;
    this.#least = headcount.least;
    this.#frontEnd = frontEnd;
    this.refiner = networks && new Refiner(networks, model.settings, blockSeconds, batch);
    this.detector = new VoiceActivityDetector(model, this.refiner?.segmentation);
    this.clustering = new Clustering(model.embedding.width, headcount, model.settings, revise);
    this.#traits = new TraitReader(
      gender ? model.maleness : undefined,
      known,
      model.settings,
      Boolean(networks?.embed),
    );
    this.reporter = new Reporter(revise, headcount.most, (speaker) => this.#traits.read(speaker));
  }

  get busy(): boolean {
    return this.work !== undefined || this.waiting !== undefined;
  }

  get waiting(): Promise<void> | undefined {
    return this.refiner?.waiting;
  }

  push(samples: Float32Array): MethodEvent[] {
    this.advance(samples);
    return this.reporter.takeEvents();
  }

  flush(): MethodEvent[] {
    const { reporter, detector } = this;
    const isFinal = this.options.revise === false;
    const turns = this.turnsFrom(reporter.sentTo);
    if (isFinal) reporter.extend(turns, roundToMilliseconds(detector.heardTo));
    const labels = reporter.guess(turns);
    return [...reporter.takeEvents(), { type: 'guess', labels, heardTo: detector.heardTo, isFinal }];
  }

  end(duration: number): MethodEvent[] {
    this.refiner?.end();
    this.work = this.#finish(duration);
    return [];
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

  voiceprintOf(number: number): Voiceprint | undefined {
    const speaker = this.reporter.ownerOf(number);
    return speaker && speaker.weight > 0 ? this.#traits.voiceprintOf(speaker) : undefined;
  }

  unsentLabels(): Label[] {
    return this.reporter.unsent(this.turnsFrom(this.reporter.sentTo));
  }

  /** Takes a block through the stages. */
  protected abstract advance(samples: Float32Array): void;

  /** From samples to clusters. */
  protected hear(samples: Float32Array): void {
    const rows = this.#frontEnd.push(samples);
    const speech = this.detector.push(this.refiner?.push(samples, rows) ?? rows);
    this.clustering.add(speech);
    this.#heard ||= speech.subsegments.length > 0;
  }

  /** Goes over the speech since `horizon` if there is anything new, and returns whether there was. */
  protected review(horizon: number): boolean {
    if (!this.#heard) return false;
    this.clustering.review(horizon);
    this.#heard = this.refiner?.probe(this.clustering) ?? false;
    return true;
  }

  *#finish(duration: number): Generator<undefined, void> {
    const { refiner, blockSeconds } = this;
    // The rows that the refiner holds back are brought through by silence.
    for (let passed = 0; refiner?.lag && passed < refiner.lag + FLUSH_SECONDS + blockSeconds; passed += blockSeconds) {
      this.advance(temporary(Math.round(blockSeconds * SAMPLE_RATE)));
      yield;
    }
    this.hear(temporary(FLUSH_SECONDS * SAMPLE_RATE));
    refiner?.probe(this.clustering);
    yield;
    refiner?.useAnswers();
    yield* this.conclude(duration, true);
  }

  protected turnsFrom(time: number): Turn[] {
    return resegment(this.clustering, time, this.options, this.refiner?.segmentation);
  }

  /** Lets go of what lies before `time`. */
  protected settle(time: number): void {
    this.reporter.settle(time);
    this.clustering.assignment.settle(time - CONTEXT_SECONDS);
    this.refiner?.segmentation.settle(time - CONTEXT_SECONDS);
  }

  /** Goes over all that is held, and sends the labels up to `to` for good. */
  protected *conclude(to: number, last: boolean): Generator<undefined, void> {
    const { reporter } = this;
    const { revise = true } = this.options;
    const from = reporter.settledTo;
    reporter.merge(yield* this.clustering.conclude(revise ? from : to - HORIZON_SECONDS));
    let turns = this.turnsFrom(from)
      .map((turn) => ({ ...turn, start: Math.max(from, turn.start), end: Math.min(to, turn.end) }))
      .filter(({ start, end }) => end - start >= ROW_SECONDS / 2);
    if (last && revise) turns = makeUp(turns, this.#least, reporter.settledSpeakers, reporter.announcedSpeakers);
    reporter.correct(turns);
    reporter.extend(turns, to, true);
    this.settle(to);
    if (!last) return;
    reporter.giveUpVacant(Infinity);
    this.phase = 'finished';
  }
}

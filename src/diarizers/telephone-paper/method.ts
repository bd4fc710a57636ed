import { type Run, Viterbi } from '../../acoustic/viterbi.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { seededRandom } from '../../kernels/random.js';
import type { Phase } from '../../protocol/events.js';
import { MAX_ITS_SECONDS, type TelephonePaperOptions } from '../../protocol/options.js';
import type { Label, Method, MethodEvent } from '../method.js';
import { type CallFrames, CallFrontEnd, SAMPLE_RATE, sliceFrames } from './front-end.js';
import { type CallModel, emissionsOf, NON_SPEECH, STEP_FRAMES, trainOnCall } from './stage-one.js';
import { TrainingSet } from './training-set.js';

/** A frame on which the paths still differ this long after the minimum duration goes to the best of them. */
const LONGEST_WAIT_SECONDS = 2;
/** A training set needs this much speech for each speaker, or a tenth of its length for each if that is less. */
const ENOUGH_SPEECH_SECONDS = 5;
/** How far past its length a training set with too little speech may grow. It bounds the wait and the memory. */
const MAX_EXTENSION_SECONDS = 300;
/** How much of a long opening silence stays in the training set. */
const KEPT_SILENCE_SECONDS = 1;

type State =
  | { phase: 'collecting'; set: TrainingSet }
  | { phase: 'training'; set: TrainingSet; work: Generator<void, CallModel> }
  /** `waiting` is what it has yet to decode of the training set. */
  | { phase: 'following'; model: CallModel; viterbi: Viterbi; waiting: CallFrames | undefined }
  | { phase: 'finished' };

/** Two-stage diarization of a call: train on its start, then follow it with Viterbi. A label once sent is final. */
export class TelephonePaperMethod implements Method {
  readonly sampleRate = SAMPLE_RATE;
  readonly blockSeconds = 0.2;
  readonly modelId = null;
  readonly #frontEnd: CallFrontEnd;
  readonly #itsFrames: number;
  readonly #minFrames: number;
  #state: State;
  #started = false;
  /** The opening silence that was left out of the training set. The decoder counts frames from its end. */
  #skippedFrames = 0;
  #heardFrames = 0;
  #labelledTo = 0;
  #duration: number | undefined;
  #rehearsal: Generator<void, MethodEvent[]> | undefined;

  constructor(
    private readonly options: TelephonePaperOptions,
    private readonly speakers: number,
  ) {
    this.#frontEnd = new CallFrontEnd(options.deltas);
    this.#itsFrames = framesIn(options.its_seconds === 'all' ? MAX_ITS_SECONDS : options.its_seconds);
    this.#minFrames = framesIn(options.min_duration);
    this.#state = { phase: 'collecting', set: new TrainingSet(this.#frontEnd.dimensions) };
  }

  get phase(): Phase {
    return this.#state.phase;
  }

  get busy(): boolean {
    const state = this.#state;
    if (this.#rehearsal) return true;
    return state.phase === 'training' || (state.phase === 'following' && state.waiting !== undefined);
  }

  push(samples: Float32Array): MethodEvent[] {
    const opening: MethodEvent[] = this.#started ? [] : [{ type: 'phase', phase: 'collecting' }];
    this.#started = true;
    const frames = this.#frontEnd.push(samples);
    this.#heardFrames += frames.decibels.length;
    return [...opening, ...this.#take(frames)];
  }

  flush(): MethodEvent[] {
    const state = this.#state;
    if (state.phase !== 'collecting') return [this.#guess(this.unsentLabels(), true)];
    if (state.set.speechFrames === 0) return [this.#guess([], false)];
    this.#rehearsal = this.#rehearse(state.set);
    return [];
  }

  end(duration: number): MethodEvent[] {
    this.#duration = duration;
    return this.#take(this.#frontEnd.push(new Float32Array(), true));
  }

  step(): MethodEvent[] {
    if (this.#rehearsal) {
      const { done, value } = this.#rehearsal.next();
      if (done) this.#rehearsal = undefined;
      return value ?? [];
    }
    const state = this.#state;
    if (state.phase === 'training') {
      const { done, value } = state.work.next();
      return done ? this.#startFollowing(value, state.set) : [];
    }
    if (state.phase !== 'following' || !state.waiting) return [];
    const { waiting } = state;
    state.waiting = waiting.decibels.length > STEP_FRAMES ? sliceFrames(waiting, STEP_FRAMES, Infinity) : undefined;
    return this.#take(sliceFrames(waiting, 0, STEP_FRAMES));
  }

  unsentLabels(): Label[] {
    return this.#state.phase === 'following' ? this.#labelsOf(this.#state.viterbi.backtrack()) : [];
  }

  #take(frames: CallFrames): MethodEvent[] {
    const state = this.#state;
    if (state.phase === 'collecting') return this.#collect(state.set, frames);
    if (state.phase !== 'following') return [];
    state.viterbi.advance(emissionsOf(state.model.codebooks, frames));
    if (this.#duration !== undefined && !state.waiting) return this.#finish(this.#duration);
    const runs = state.viterbi.decide(this.#minFrames + framesIn(LONGEST_WAIT_SECONDS));
    return this.#send(this.#secondsAt(runs.at(-1)?.end ?? 0), this.#labelsOf(runs));
  }

  #collect(set: TrainingSet, frames: CallFrames): MethodEvent[] {
    set.append(frames);
    if (this.#duration !== undefined) return set.speechFrames > 0 ? this.#train(set) : this.#finish(this.#duration);
    // A frame is complete a few frames after its time, and the training set must not wait a block for that.
    const slack = framesIn(this.blockSeconds / 2);
    if (this.#skippedFrames + set.length + slack < this.#itsFrames) return [];
    const enough = this.speakers * Math.min(framesIn(ENOUGH_SPEECH_SECONDS), this.#itsFrames / 10);
    const wanted = this.#itsFrames + (set.speechFrames < enough ? framesIn(MAX_EXTENSION_SECONDS) : 0);
    if (set.length + slack >= wanted && set.speechFrames > 0) return this.#train(set);
    this.#skippedFrames += set.dropLeadingSilence(framesIn(KEPT_SILENCE_SECONDS));
    return this.#send(this.#secondsAt(0), []);
  }

  #train(set: TrainingSet): MethodEvent[] {
    return [this.#enter({ phase: 'training', set, work: this.#modelOf(set) })];
  }

  #modelOf(set: TrainingSet): Generator<void, CallModel> {
    const settings = { speakers: this.speakers, minFrames: this.#minFrames, random: seededRandom(this.options.seed) };
    return trainOnCall(set.frames, set.segments, settings);
  }

  /** Labels an unfinished training set by a model that is then dropped, so that an early flush cannot spoil the call. */
  *#rehearse(set: TrainingSet): Generator<void, MethodEvent[]> {
    const model = yield* this.#modelOf(set);
    const viterbi = new Viterbi(model.transitions, this.#minFrames);
    for (let at = 0; at < set.length; at += STEP_FRAMES) {
      viterbi.advance(emissionsOf(model.codebooks, sliceFrames(set.frames, at, at + STEP_FRAMES)));
      yield;
    }
    return [...speakersOf(model), this.#guess(this.#labelsOf(viterbi.backtrack()), false)];
  }

  #guess(labels: Label[], isFinal: boolean): MethodEvent {
    return { type: 'guess', labels, heardTo: this.#heardFrames / FRAMES_PER_SECOND, isFinal };
  }

  #startFollowing(model: CallModel, set: TrainingSet): MethodEvent[] {
    const viterbi = new Viterbi(model.transitions, this.#minFrames);
    return [this.#enter({ phase: 'following', model, viterbi, waiting: set.frames }), ...speakersOf(model)];
  }

  #finish(duration: number): MethodEvent[] {
    return [...this.#send(duration, this.unsentLabels()), this.#enter({ phase: 'finished' })];
  }

  #enter(state: State): MethodEvent {
    this.#state = state;
    return { type: 'phase', phase: state.phase };
  }

  #send(to: number, labels: Label[]): MethodEvent[] {
    const from = this.#labelledTo;
    if (to <= from) return [];
    this.#labelledTo = to;
    return [{ type: 'labels', from, to, settledTo: to, labels }];
  }

  #labelsOf(runs: Run[]): Label[] {
    return runs
      .filter(({ state }) => state !== NON_SPEECH)
      .map(({ state, start, end }) => ({ start: this.#secondsAt(start), end: this.#secondsAt(end), speaker: state }));
  }

  #secondsAt(frame: number): number {
    return (this.#skippedFrames + frame) / FRAMES_PER_SECOND;
  }
}

function speakersOf({ speakerStates }: CallModel): MethodEvent[] {
  return speakerStates.map((speaker) => ({ type: 'speaker', speaker }));
}

function framesIn(seconds: number): number {
  return Math.round(seconds * FRAMES_PER_SECOND);
}

import { type Layer, Network, outputsOf, spanOf } from '../../acoustic/network.js';
import { MEL_BANDS } from '../../features/spectrogram.js';
import { dot } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { FRAMES_PER_ROW } from '../../models/model.js';
import { type Augmentation, SPEEDS } from './augmentation.js';
import { gainNormalised, powersOf, samplesFor } from './channel.js';
import type { Course } from './course.js';
import { augmentedSpeech, crop, meanRow } from './embedding-examples.js';
import { equalErrorRate } from './equal-error-rate.js';
import { Learner } from './learner.js';
import { MarginLoss, normaliseRows } from './margin-loss.js';
import { schedule } from './optimisers.js';
import { pitchShifter } from './pitch.js';
import { Replay } from './replay.js';
import { EMBEDDING_SHAPES } from './shapes.js';

/** A batch, as the rows that each crop gives. Most last a second, as live labels rest on; some a word, and some 2 s. */
const CROP_ROWS = [...Array(12).fill(8), ...Array(42).fill(20), ...Array(10).fill(45)] as number[];
const EXAMPLE_FRAMES = 400;
const RATE = 0.0014;
const WEIGHT_DECAY = 1;
const MARGIN = 0.15;
/** People vary their pitch more between days, and in conversation, than in one reading: by this much in the logarithm. */
const PITCH_SPREAD = 0.06;
/** Now and then they change it by up to three semitones. */
const PITCH_LEAP = { share: 0.15, most: Math.log(2) / 4 };
const PITCHES = 200;
const VALIDATION_CROPS = 800;

/** Trains a network whose outputs, summed over any stretch of one person's speech, are that person's speaker embedding. */
export class EmbeddingCourse implements Course {
  readonly learner: Learner;
  readonly #loss: MarginLoss;
  readonly #examples: Replay<{ label: number; powers: Float32Array }>;
  readonly #pitches: ReturnType<typeof pitchShifter>[];
  readonly #width: number;
  /** The rows that see two crops when crops run through the network end to end. They are left out. */
  readonly #mixedRows: number;

  constructor(
    private readonly augmentation: Augmentation,
    private readonly start?: readonly Layer[],
  ) {
    const { corpus, random } = augmentation;
    const shapes = start ?? EMBEDDING_SHAPES;
    const { first, next } = spanOf(shapes);
    this.#mixedRows = Math.ceil(first / next) - 1;
    this.#width = outputsOf(shapes[shapes.length - 1]);
    this.learner = new Learner(shapes, WEIGHT_DECAY, random);
    this.#loss = new MarginLoss(corpus.speakers.length * SPEEDS.length, this.#width, random);
    const make = () => {
      const perturbed = augmentation.anyPerturbedSpeaker();
      const label = corpus.speakers.indexOf(perturbed.speaker) * SPEEDS.length + SPEEDS.indexOf(perturbed.speed);
      return { label, powers: augmentedSpeech(perturbed, EXAMPLE_FRAMES + this.#framesFor(0), augmentation).slice() };
    };
    this.#examples = new Replay(make, 4000, CROP_ROWS.length / 6, random);
    this.#pitches = Array.from({ length: PITCHES }, (_, index) =>
      index < PITCH_LEAP.share * PITCHES
        ? pitchShifter(
            Math.exp(PITCH_LEAP.most * random.pick([1, 1, -0.8]) * random.between(0.5, 1)),
            random.between(120, 280),
          )
        : pitchShifter(Math.exp(PITCH_SPREAD * random.normal())),
    );
  }

  get state(): Float32Array[] {
    return [...this.learner.state, this.#loss.centres];
  }

  step(step: number, steps: number): number {
    const { random } = this.augmentation;
    const width = this.#width;
    if (step === 0 && this.start) this.#placeCentres(new Network(this.start));
    let rowCount = 0;
    const batch = CROP_ROWS.map((rows) => {
      const firstRow = rowCount;
      rowCount += rows + this.#mixedRows;
      return { ...this.#examples.draw(step), rows, firstRow };
    });
    const input = temporary(rowCount * FRAMES_PER_ROW * MEL_BANDS);
    for (const { powers, rows, firstRow } of batch) {
      withTemporaries(() => {
        const frames = random.pick(this.#pitches)(crop(powers, this.#framesFor(rows), random));
        input.set(frames, firstRow * FRAMES_PER_ROW * MEL_BANDS);
      });
    }
    const output = this.learner.forward(input);
    const means = temporary(batch.length * width);
    for (const [index, { rows, firstRow }] of batch.entries())
      means.set(meanRow(output.subarray(firstRow * width, (firstRow + rows) * width), width), index * width);
    const pace = schedule(step, steps);
    const margin = this.start ? MARGIN : MARGIN * Math.min(1, (3 * step) / steps);
    const labels = batch.map(({ label }) => label);
    const judged = this.#loss.learn(centred(means, width), labels, margin, pace);
    const pulls = centred(judged.gradient, width);
    const gradient = temporary(output.length);
    for (const [index, { rows, firstRow }] of batch.entries()) {
      const pull = pulls.subarray(index * width, (index + 1) * width).map((value) => value / rows);
      for (let row = firstRow; row < firstRow + rows; row++) gradient.set(pull, row * width);
    }
    this.learner.learn(gradient, RATE * pace);
    return judged.loss;
  }

  /** The equal error rate over all pairs of one-second crops, each in a room and on a microphone of its own. */
  validate(network: Network): string {
    const { augmentation } = this;
    const width = this.#width;
    const frames = this.#framesFor(20);
    const speakers = Array.from({ length: VALIDATION_CROPS }, () => augmentation.anyStranger());
    const means = new Float32Array(speakers.length * width);
    for (const [index, speaker] of speakers.entries()) {
      withTemporaries(() => {
        const powers = augmentedSpeech({ speaker, speed: 100 }, frames, augmentation);
        means.set(meanRow(network.open()(crop(powers, frames, augmentation.random)), width), index * width);
      });
    }
    const embeddings = centred(means, width);
    normaliseRows(embeddings, width);
    const rows = speakers.map((_, index) => embeddings.subarray(index * width, (index + 1) * width));
    const [same, different]: number[][] = [[], []];
    for (let a = 0; a < rows.length; a++)
      for (let b = 0; b < a; b++) (speakers[a] === speakers[b] ? same : different).push(dot(rows[a], rows[b]));
    return `EER ${(100 * equalErrorRate(same, different)).toFixed(1)} %`;
  }

  #framesFor(rows: number): number {
    return (rows + this.#mixedRows) * FRAMES_PER_ROW;
  }

  /** Puts each class where a trained network hears it. Random centres would undo what that network knows. */
  #placeCentres(network: Network): void {
    const { augmentation } = this;
    let at = 0;
    for (const speaker of augmentation.corpus.speakers) {
      for (const speed of SPEEDS) {
        withTemporaries(() => {
          const speech = augmentation.speech({ speaker, speed }, samplesFor(this.#framesFor(30)));
          const rows = network.open()(gainNormalised(powersOf(speech, augmentation.random), 1));
          this.#loss.centres.set(meanRow(rows, this.#width), this.#width * at++);
        });
      }
    }
    normaliseRows(this.#loss.centres, this.#width);
  }
}

/** Takes away what a batch's rows have in common, which would otherwise make every embedding point the same way. */
function centred(rows: Float32Array, width: number): Float32Array {
  const mean = meanRow(rows, width);
  return rows.map((value, at) => value - mean[at % width]);
}

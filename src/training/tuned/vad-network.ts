import { type Layer, type Network, spanOf } from '../../acoustic/network.js';
import { MEL_BANDS } from '../../features/spectrogram.js';
import { logistic } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { type Delays, FRAMES_PER_ROW, VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';
import type { Augmentation } from './augmentation.js';
import { anyResponse, filtered, gainNormalised } from './channel.js';
import type { Course } from './course.js';
import { Learner } from './learner.js';
import { schedule } from './optimisers.js';
import { Replay } from './replay.js';
import { SCENE_FRAMES, type Scene, stageScene } from './scenes.js';
import { VAD_SHAPES } from './shapes.js';

const BATCH = 16;
/** A trained network gets smaller steps, since at the full rate it loses much of what it knows of overlap. */
const RATES = { fresh: 0.003, trained: 0.0008 };
const WEIGHT_DECAY = 0.25;
/** Telling two speakers from one is the harder task, so its errors count for more. */
const OVERLAP_WEIGHT = 2;
const VALIDATION_BATCHES = 8;

type Output = (typeof VAD_OUTPUTS)[keyof typeof VAD_OUTPUTS];

/** Trains the voice activity (VAD) network, which says whether anyone is speaking, and whether two are. */
export class VadCourse implements Course {
  readonly learner: Learner;
  readonly #scenes: Replay<Scene>;
  readonly #lastFrameOfFirstRow: number;
  readonly #rate: number;

  constructor(
    private readonly augmentation: Augmentation,
    private readonly delays: Delays,
    start?: readonly Layer[],
  ) {
    const { random, anySpeaker } = augmentation;
    const shapes = start ?? VAD_SHAPES;
    this.learner = new Learner(shapes, WEIGHT_DECAY, random);
    this.#rate = start ? RATES.trained : RATES.fresh;
    this.#scenes = new Replay(() => stageScene(augmentation, anySpeaker), 1000, BATCH / 6, random);
    this.#lastFrameOfFirstRow = spanOf(shapes).first / MEL_BANDS - 1;
  }

  get state(): Float32Array[] {
    return this.learner.state;
  }

  step(step: number, steps: number): number {
    const { input, truthOf } = this.#batch(() => this.#scenes.draw(step));
    const output = this.learner.forward(input);
    const gradient = temporary(output.length);
    const rows = output.length / VAD_WIDTH;
    let loss = 0;
    for (const kind of Object.values(VAD_OUTPUTS)) {
      for (let row = 0, at = kind.column; row < rows; row++, at += VAD_WIDTH) {
        const error = logistic(output[at]) - Number(truthOf(row, kind));
        gradient[at] = kind.people > 1 ? OVERLAP_WEIGHT * error : error;
        loss -= Math.log(1 - Math.abs(error) + 1e-9) / rows;
      }
    }
    this.learner.learn(gradient, this.#rate * schedule(step, steps));
    return loss;
  }

  /** Missed and false speech as shares of the speech, and the same for overlap. */
  validate(network: Network): string {
    const { augmentation } = this;
    const tallies = (['speech', 'overlap'] as const).map((name) => ({ name, present: 0, missed: 0, invented: 0 }));
    for (let batch = 0; batch < VALIDATION_BATCHES; batch++) {
      withTemporaries(() => {
        const { input, truthOf } = this.#batch(() => stageScene(augmentation, () => augmentation.anyStranger()));
        const output = network.open()(input);
        for (const tally of tallies) {
          const kind = VAD_OUTPUTS[tally.name];
          for (let row = 0; row < output.length / VAD_WIDTH; row++) {
            const [truth, found] = [truthOf(row, kind), output[row * VAD_WIDTH + kind.column] > 0];
            if (truth) tally.present++;
            if (truth !== found) tally[truth ? 'missed' : 'invented']++;
          }
        }
      });
    }
    return tallies
      .map(({ name, present, missed, invented }) => {
        const percent = (rows: number): string => `${((100 * rows) / present).toFixed(1)} %`;
        return `${name} ${percent(missed)} missed and ${percent(invented)} false`;
      })
      .join(', ');
  }

  /** Scenes follow one another as cuts in one recording. */
  #batch(nextScene: () => Scene): { input: Float32Array; truthOf: (row: number, output: Output) => boolean } {
    const { random } = this.augmentation;
    const input = temporary(BATCH * SCENE_FRAMES * MEL_BANDS);
    const talking = new Uint8Array(BATCH * SCENE_FRAMES);
    for (let index = 0; index < BATCH; index++) {
      withTemporaries(() => {
        const scene = nextScene();
        talking.set(scene.talking, index * SCENE_FRAMES);
        // A stream may have just begun, or have been much louder; after speech, a pause is far under the peak.
        const louder = random.chance(0.25) ? 0 : random.gain(-3, random.chance(0.6) ? 6 : scene.headroomDecibels) ** 2;
        const response = anyResponse(random, 4, random.chance(0.4));
        input.set(gainNormalised(filtered(scene.powers, response), louder), index * SCENE_FRAMES * MEL_BANDS);
      });
    }
    return {
      input,
      truthOf: (row, { people, delay }) =>
        talking[this.#lastFrameOfFirstRow + (row - this.delays[delay]) * FRAMES_PER_ROW - 1] >= people,
    };
  }
}

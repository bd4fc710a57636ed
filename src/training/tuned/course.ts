import { type Layer, Network } from '../../acoustic/network.js';
import { withTemporaries } from '../../kernels/runtime.js';
import type { Checkpoint } from './checkpoint.js';
import type { Learner } from './learner.js';
import type { RandomDraws } from './random-draws.js';

/** What one network learns from, and how it is scored. */
export interface Course {
  readonly learner: Learner;
  /** Everything that its steps change. */
  readonly state: Float32Array[];
  /** Learns from one batch among temporaries, and returns its loss. */
  step(step: number, steps: number): number;
  /** A network's score, in words, on examples that it has not learned from. */
  validate(network: Network): string;
}

export interface Progress {
  /** How many steps have been taken. */
  done: number;
  loss?: number;
  /** A line for the user to keep. */
  note?: string;
}

const CHECKPOINT_STEPS = 250;
const VALIDATION_STEPS = 1000;

/** Takes the steps that the checkpoint has not seen. The result is the same however often the run was interrupted. */
export function follow(
  course: Course,
  steps: number,
  checkpoint: Checkpoint,
  random: RandomDraws,
  report: (progress: Progress) => void,
): Layer[] {
  const score = (): string => random.named('validation', () => course.validate(new Network(course.learner.finished())));
  let done = checkpoint.restore(course.state);
  if (done > 0) report({ done, note: 'resumed from the checkpoint' });
  while (done < steps) {
    const loss = random.named(`step ${done}`, () => withTemporaries(() => course.step(done, steps)));
    const last = ++done === steps;
    if (last || done % CHECKPOINT_STEPS === 0) checkpoint.save(done, course.state);
    report({ done, loss, note: last || done % VALIDATION_STEPS === 0 ? score() : undefined });
  }
  return course.learner.finished();
}

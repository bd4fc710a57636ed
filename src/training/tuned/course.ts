import { type Layer, Network } from '../../acoustic/network.js';
import { withTemporaries } from '../../kernels/runtime.js';
import type { Checkpoint } from './checkpoint.js';
import type { Learner } from './learner.js';
import type { RandomDraws } from './random-draws.js';
import type { Team } from './team.js';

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

/** A team's members stray from one another for so many steps before they are averaged. */
const ROUND_STEPS = 10;
const CHECKPOINT_STEPS = 10 * ROUND_STEPS;
const VALIDATION_STEPS = 100 * ROUND_STEPS;

export interface Run {
  steps: number;
  checkpoint: Checkpoint;
  team: Team;
  random: RandomDraws;
  report(progress: Progress): void;
}

/**
 * Takes the steps that the checkpoint has not seen. The result is the same however often the run was interrupted. Only the
 * team's first member saves and reports.
 */
export function follow(course: Course, { steps, checkpoint, team, random, report }: Run): Layer[] {
  const leads = team.member === 0;
  const score = (): string => random.named('validation', () => course.validate(new Network(course.learner.finished())));
  let done = checkpoint.restore(course.state);
  if (leads && done > 0) report({ done, note: 'resumed from the checkpoint' });
  while (done < steps) {
    const loss = random.named(`step ${done}`, () => withTemporaries(() => course.step(done, steps)));
    done++;
    const isDue = (interval: number): boolean => done % interval === 0 || done === steps;
    if (isDue(ROUND_STEPS)) team.average(course.state);
    if (!leads) continue;
    if (isDue(CHECKPOINT_STEPS) || done === ROUND_STEPS) checkpoint.save(done, course.state);
    report({ done, loss, note: isDue(VALIDATION_STEPS) ? score() : undefined });
  }
  return course.learner.finished();
}

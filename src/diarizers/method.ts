import type { Phase, PhaseEvent } from '../protocol/events.js';
import type { Speaker } from '../protocol/result.js';
import type { Segment } from '../timeline/segment.js';
import type { Voiceprint } from './diarizer.js';

/** A segment whose speaker is the method's own number for a person. Times need no rounding. */
export interface Label extends Omit<Segment, 'speaker'> {
  speaker: number;
}

export type Traits = Pick<Speaker, 'gender' | 'name'>;

/** What a method makes of the audio after its last `labels` event, when it is asked before its time. */
export interface Guess {
  type: 'guess';
  /** Any object stands for a speaker who has not been announced, and who would get the next number. */
  labels: (Omit<Label, 'speaker'> & { speaker: number | object })[];
  /** It knows nothing yet of the audio after this time. */
  heardTo: number;
  /** Whether the guess stands, in place of what the method says of that time later. */
  isFinal: boolean;
}

export type MethodEvent =
  | Guess
  | PhaseEvent
  /** A speaker proved to be another, and all their labels are that one's. */
  | { type: 'merge'; speaker: number; into: number }
  /** Before a speaker's first label, and again when their traits change. `id` replaces the next serial id. */
  | { type: 'speaker'; speaker: number; traits?: Traits; id?: string }
  /** Replaces the labels between `from` and `to`. Ranges leave no holes, and reach the end of the audio. */
  | { type: 'labels'; from: number; to: number; settledTo: number; labels: Label[] };

/**
 * A way to diarize one channel. `Pipeline` puts channels, resampling, ids and the result around it. Each call runs among
 * temporaries, so the method copies what it keeps of `samples` and of any kernel's result, even until its next step.
 */
export interface Method {
  /** The rate of the samples it takes. */
  readonly sampleRate: number;
  /** How much audio it gets at a time, give or take a sample and the resampler's delay. */
  readonly blockSeconds: number;
  readonly modelId: string | null;
  readonly phase: Phase;
  /** While true it gets only `step`. */
  readonly busy: boolean;
  /** Set while it is busy and the next `step` needs what is being worked out elsewhere. It never rejects. */
  readonly waiting?: Promise<void>;
  push(samples: Float32Array): MethodEvent[];
  /** Gives one `guess`, now or in a later step. Unless that is final, nothing that the method says later changes. */
  flush(): MethodEvent[];
  /** The audio stopped at `duration` seconds. */
  end(duration: number): MethodEvent[];
  step(): MethodEvent[];
  enrol?(speaker: number, name: string): { voiceprint: Voiceprint; events: MethodEvent[] };
  voiceprintOf?(speaker: number): Voiceprint | undefined;
  /** Its present best guess for the audio after its last `labels` event. */
  unsentLabels(): Label[];
}

import type { KnownSpeaker, SpeakerVoiceprints, Voiceprint } from '../models/resources.js';
import type { DiarizerEvent, Phase } from '../protocol/events.js';
import type { Result, Warning } from '../protocol/result.js';

export type { KnownSpeaker, SpeakerVoiceprints, Voiceprint };

/**
 * One recording being diarized. It is scheduled by audio time alone, so that the same audio gives the same
 * labels however it is cut and whenever `step` is called.
 */
export interface Diarizer {
  readonly phase: Phase;
  /** Seconds of audio taken so far, gaps included. */
  readonly duration: number;
  /** Whether long work, such as training or passing a gap, is waiting for `step`. Audio pushed meanwhile is kept. */
  readonly busy: boolean;
  /** Those that the result would hold now. */
  readonly warnings: Warning[];
  /** Set while `step` must wait for a stage that runs elsewhere, which `tuned` and `paper` never do. */
  readonly waiting: Promise<void> | undefined;
  /** Takes interleaved samples, full scale 1, cut anywhere. */
  push(samples: Float32Array): DiarizerEvent[];
  /** Moves time on through audio that is missing. */
  gap(seconds: number): DiarizerEvent[];
  /** Labels all the audio so far, and goes on. The last of those labels has come once the diarizer is no longer busy. */
  flush(): DiarizerEvent[];
  /** No more audio. The phase is `finished` once the diarizer is no longer busy. */
  end(): DiarizerEvent[];
  /** Does a few milliseconds of the waiting work. */
  step(): DiarizerEvent[];
  /** Names a speaker, and returns their voiceprint so far. `preset=paper` cannot. */
  enrol(speaker: string, name: string): { voiceprint: Voiceprint; events: DiarizerEvent[] };
  /** The voiceprints so far of the result's speakers, however little each has said. `preset=paper` has none. */
  voiceprints(): SpeakerVoiceprints;
  /** Puts a warning in the result, in place of an earlier one with the same code. */
  warn(warning: Warning): void;
  /** The best labels so far; final once the phase is `finished`. */
  result(): Result;
}

/** Does all of a diarizer's waiting work, and returns its events. */
export async function catchUp(diarizer: Diarizer): Promise<DiarizerEvent[]> {
  const events: DiarizerEvent[] = [];
  while (diarizer.busy) {
    if (diarizer.waiting) await diarizer.waiting;
    else events.push(...diarizer.step());
  }
  return events;
}

import { scanAudioFile } from '../audio/audio-file.js';
import { mixedChannels } from '../diarizers/channel-stage.js';
import { Intake } from '../diarizers/intake.js';
import { withTemporaries } from '../kernels/runtime.js';

/** A recording as one channel at `sampleRate`, a second at a time. */
export async function* readMono(path: string, sampleRate: number): AsyncGenerator<Float32Array> {
  let stages: { intake: Intake; next: () => Float32Array } | undefined;
  for await (const { samples, format } of scanAudioFile(path)) {
    if (!stages) {
      const intake = new Intake(format, 1);
      const mix = mixedChannels(format, sampleRate);
      stages = { intake, next: () => withTemporaries(() => mix.push(intake.take())[0].slice()) };
    }
    stages.intake.push(samples);
    while (stages.intake.ready) yield stages.next();
  }
  if (stages) yield stages.next();
}

import { Frames } from '../../acoustic/frames.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import type { Model, OpenPaperModel } from '../../models/model.js';
import type { Phase } from '../../protocol/events.js';
import type { OpenPaperOptions } from '../../protocol/options.js';
import type { Label, Method, MethodEvent } from '../method.js';
import { DIMENSIONS, SAMPLE_RATES, Segmenter, type Stretch } from './segmenter.js';
import { Speakers } from './speakers.js';

/** Online open-set diarization with GMMs. A label is final as soon as its segment ends. */
export class OpenPaperMethod implements Method {
  readonly sampleRate: number;
  readonly blockSeconds = 0.2;
  readonly modelId: string;
  readonly busy = false;
  phase: Phase = 'following';
  readonly #segmenter: Segmenter;
  readonly #speakers: Speakers;
  #speakerCount = 0;
  #labelledTo = 0;

  constructor(
    model: Model<OpenPaperModel>,
    private readonly options: OpenPaperOptions,
  ) {
    this.sampleRate = SAMPLE_RATES[model.band];
    this.modelId = model.id;
    this.#segmenter = new Segmenter(model.band, options.max_segment);
    this.#speakers = new Speakers(model, options);
  }

  push(samples: Float32Array): MethodEvent[] {
    return this.#label(this.#segmenter.push(samples));
  }

  flush(): MethodEvent[] {
    const events = this.#label(this.#segmenter.flush());
    return [...events, { type: 'guess', labels: [], heardTo: this.#labelledTo, isFinal: true }];
  }

  end(duration: number): MethodEvent[] {
    this.phase = 'finished';
    return this.#label(this.#segmenter.push(new Float32Array(), true), duration);
  }

  step(): MethodEvent[] {
    return [];
  }

  unsentLabels(): Label[] {
    return [];
  }

  #label(stretches: Stretch[], to = (stretches.at(-1)?.endFrame ?? 0) / FRAMES_PER_SECOND): MethodEvent[] {
    const from = this.#labelledTo;
    if (to <= from) return [];
    this.#labelledTo = to;
    const events: MethodEvent[] = [];
    const labels: Label[] = [];
    for (const { startFrame, endFrame, loud, features } of stretches) {
      const speaker = loud ? this.#speakers.assign(new Frames(features, DIMENSIONS)) : undefined;
      if (!speaker) continue;
      const { number, gender } = speaker;
      if (number === this.#speakerCount) {
        events.push({
          type: 'speaker',
          speaker: this.#speakerCount++,
          traits: { gender },
          id: this.options.new_speakers ? undefined : gender,
        });
      }
      labels.push({ start: startFrame / FRAMES_PER_SECOND, end: endFrame / FRAMES_PER_SECOND, speaker: number });
    }
    return [...events, { type: 'labels', from, to, settledTo: to, labels }];
  }
}

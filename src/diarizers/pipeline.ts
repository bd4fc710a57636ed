import { WhospokeError } from '../errors.js';
import { withTemporaries } from '../kernels/runtime.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import type { DiarizerEvent, Phase } from '../protocol/events.js';
import type { Options } from '../protocol/options.js';
import type { Result, Warning } from '../protocol/result.js';
import { roundToMilliseconds } from '../timeline/segment.js';
import { version } from '../version.js';
import { type ChannelStage, mixedChannels, splitChannels } from './channel-stage.js';
import type { Diarizer, Voiceprint } from './diarizer.js';
import { Intake } from './intake.js';
import type { Method, MethodEvent } from './method.js';
import { earliestPhase, Roster } from './roster.js';

/** How much waiting audio one `step` works through. */
const STEP_SECONDS = 2;

/** The stages around every method: checked blocks, channels at the method's rate, then ids and the result. */
export class Pipeline implements Diarizer {
  readonly #intake: Intake;
  readonly #channels: ChannelStage;
  readonly #roster: Roster;
  readonly #blockSeconds: number;
  readonly #warnings = new Map<string, Warning>();
  #input: 'open' | 'ended' | 'flushed' | 'closed' = 'open';

  /** `methods` are alike: one for each channel if the options split them, or else one for their mix. */
  constructor(
    private readonly methods: Method[],
    format: Omit<AudioFormat, 'encoding'>,
    private readonly options: Options,
  ) {
    const [{ blockSeconds, sampleRate }] = methods;
    const { split_channels, channel_names } = options;
    this.#blockSeconds = blockSeconds;
    this.#intake = new Intake(format, blockSeconds);
    this.#channels = (split_channels ? splitChannels : mixedChannels)(format, sampleRate);
    this.#roster = new Roster(
      methods.map((_, channel) => ({
        ...(channel_names && { name: channel_names[channel] }),
        ...(split_channels && { channel }),
      })),
    );
  }

  get phase(): Phase {
    return earliestPhase(this.methods.map(({ phase }) => phase));
  }

  get duration(): number {
    return roundToMilliseconds(this.#intake.duration);
  }

  get busy(): boolean {
    return this.#working >= 0 || (this.#input === 'open' ? this.#intake.ready : this.#input !== 'closed');
  }

  /** The index of the first method that is busy, or −1. */
  get #working(): number {
    return this.methods.findIndex(({ busy }) => busy);
  }

  push(samples: Float32Array): DiarizerEvent[] {
    this.#assertOpen();
    const before = this.#intake.duration;
    this.#intake.push(samples);
    return this.#feed(this.#intake.duration - before + this.#blockSeconds);
  }

  gap(seconds: number): DiarizerEvent[] {
    this.#assertOpen();
    this.#intake.gap(seconds);
    return this.#feed(STEP_SECONDS);
  }

  end(): DiarizerEvent[] {
    this.#assertOpen();
    this.#input = 'ended';
    return this.#feed(STEP_SECONDS);
  }

  step(): DiarizerEvent[] {
    const working = this.#working;
    return working >= 0 ? this.#record(working, this.methods[working].step()) : this.#feed(STEP_SECONDS);
  }

  enrol(speaker: string, name: string): { voiceprint: Voiceprint; events: DiarizerEvent[] } {
    const { lane, voice } = this.#roster.locate(speaker);
    const enrolled = this.methods[lane].enrol?.(voice, name);
    if (!enrolled) throw new WhospokeError('not_supported', 'Only preset=tuned can enrol a speaker.');
    return { voiceprint: enrolled.voiceprint, events: this.#record(lane, enrolled.events) };
  }

  warn({ code, message }: Warning): void {
    this.#warnings.set(code, { code, message });
  }

  result(): Result {
    const { external_id } = this.options;
    return {
      ...(external_id && { external_id }),
      ...this.#roster.summary(
        this.duration,
        this.methods.map((method) => method.unsentLabels()),
      ),
      ...(this.#warnings.size > 0 && { warnings: [...this.#warnings.values()] }),
      produced_by: { version, model: this.methods[0].modelId, options: this.options },
    };
  }

  /** Gives the methods up to `seconds` of the waiting audio, and then the end if that has come. */
  #feed(seconds: number): DiarizerEvent[] {
    const events: DiarizerEvent[] = [];
    for (let fed = 0; fed < seconds && this.busy && this.#working < 0; fed += this.#blockSeconds) {
      if (this.#input === 'flushed') {
        this.#input = 'closed';
        events.push(...this.methods.flatMap((method, lane) => this.#record(lane, method.end(this.duration))));
      } else {
        if (!this.#intake.ready) this.#input = 'flushed';
        events.push(...withTemporaries(() => this.#feedBlock()));
      }
    }
    return events;
  }

  #feedBlock(): DiarizerEvent[] {
    const blocks = this.#channels(this.#intake.take());
    return this.methods.flatMap((method, lane) =>
      this.#record(
        lane,
        withTemporaries(() => method.push(blocks[lane])),
      ),
    );
  }

  #record(lane: number, events: MethodEvent[]): DiarizerEvent[] {
    return events.flatMap((event) => this.#roster.record(lane, event));
  }

  #assertOpen(): void {
    if (this.#input !== 'open') throw new WhospokeError('ended', 'The audio has already ended.');
  }
}

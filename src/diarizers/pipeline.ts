import { WhospokeError } from '../errors.js';
import { withTemporaries } from '../kernels/runtime.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import type { DiarizerEvent, Phase, SegmentsEvent } from '../protocol/events.js';
import type { Options } from '../protocol/options.js';
import type { Result, Warning } from '../protocol/result.js';
import { roundToMilliseconds } from '../timeline/segment.js';
import { version } from '../version.js';
import { type ChannelStage, mixedChannels, SplitChannels } from './channel-stage.js';
import type { Diarizer, SpeakerVoiceprints, Voiceprint } from './diarizer.js';
import { Intake } from './intake.js';
import type { Guess, Method, MethodEvent } from './method.js';
import { earliestPhase, type Origin, Roster } from './roster.js';
import { Tail } from './tail.js';

/** How much waiting audio one `step` works through. */
const STEP_SECONDS = 2;
/** A label may reach this far into the silence after it, so the methods get a gap until that much of it is settled. */
const LABEL_REACH_SECONDS = 1;

interface Provenance {
  networks?: Result['produced_by']['networks'];
  /** Says in a voiceprint which weights made it. */
  sign?: (voiceprint: Voiceprint) => Voiceprint;
}

/** The stages around every method: checked blocks, channels at the method's rate, then ids and the result. */
export class Pipeline implements Diarizer {
  readonly #intake: Intake;
  readonly #channels: ChannelStage;
  /** One for each signal that the channel stage gives. */
  readonly #methods: Method[] = [];
  readonly #tails: Tail[] = [];
  readonly #roster = new Roster();
  readonly #openChannels: () => ChannelStage;
  readonly #blockSeconds: number;
  readonly #warnings = new Map<string, Warning>();
  #input: 'open' | 'ended' | 'emptied' | 'closed' = 'open';
  /** During a flush, the guess of each method that has given it. */
  #guesses: Guess[] | undefined;
  /** The empty ranges of a gap so far, which are sent as one. */
  #emptyRange: SegmentsEvent | undefined;

  /** `createMethod` is told whether its signal is one channel's own, as opposed to what all the channels carry. */
  constructor(
    private readonly createMethod: (ownChannel: boolean) => Method,
    format: Omit<AudioFormat, 'encoding'>,
    private readonly options: Options,
    private readonly provenance: Provenance = {},
  ) {
    const { split_channels, channel_names } = options;
    const lanes = split_channels ? format.channels : 1;
    for (let channel = 0; channel < lanes; channel++) {
      // A mono call holds both parties even under split_channels, unless it is named as one of them.
      const origin = { ...(channel_names && { name: channel_names[channel] }), ...(split_channels && { channel }) };
      this.#addLane(lanes > 1 || channel_names !== undefined, origin, 0);
    }
    const [{ blockSeconds, sampleRate }] = this.#methods;
    this.#blockSeconds = blockSeconds;
    this.#intake = new Intake(format, blockSeconds);
    this.#openChannels = () => (lanes > 1 ? new SplitChannels(format, sampleRate) : mixedChannels(format, sampleRate));
    this.#channels = this.#openChannels();
  }

  get phase(): Phase {
    return earliestPhase(this.#methods.map(({ phase }) => phase));
  }

  get duration(): number {
    return roundToMilliseconds(this.#intake.duration);
  }

  get busy(): boolean {
    if (this.#working >= 0 || this.#intake.atMark) return true;
    return this.#input === 'open' ? this.#intake.ready : this.#input !== 'closed';
  }

  get waiting(): Promise<void> | undefined {
    return this.#methods[this.#working]?.waiting;
  }

  /** The index of the first method that is busy, or −1. */
  get #working(): number {
    return this.#methods.findIndex(({ busy }) => busy);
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

  flush(): DiarizerEvent[] {
    this.#assertOpen();
    this.#intake.mark();
    return this.#feed(STEP_SECONDS);
  }

  end(): DiarizerEvent[] {
    this.#assertOpen();
    this.#input = 'ended';
    return this.#feed(STEP_SECONDS);
  }

  step(): DiarizerEvent[] {
    if (this.waiting)
      throw new TypeError('This diarizer works asynchronously: await diarizer.waiting before each step.');
    const working = this.#working;
    return working >= 0 ? this.#run(working, (method) => method.step()) : this.#feed(STEP_SECONDS);
  }

  enrol(speaker: string, name: string): { voiceprint: Voiceprint; events: DiarizerEvent[] } {
    const { lane, number } = this.#roster.locate(speaker);
    const enrolled = withTemporaries(() => this.#methods[lane].enrol?.(number, name));
    if (!enrolled)
      throw new WhospokeError('not_supported', 'Only preset=tuned and preset=accurate can enrol a speaker.');
    const voiceprint = this.provenance.sign?.(enrolled.voiceprint) ?? enrolled.voiceprint;
    return { voiceprint, events: this.#record(lane, enrolled.events) };
  }

  voiceprints(): SpeakerVoiceprints {
    const entries = this.result().speakers.flatMap(({ id }) => {
      const { lane, number } = this.#roster.locate(id);
      const voiceprint = this.#methods[lane].voiceprintOf?.(number);
      return voiceprint ? [[id, this.provenance.sign?.(voiceprint) ?? voiceprint]] : [];
    });
    return Object.fromEntries(entries);
  }

  get warnings(): Warning[] {
    return [...this.#channels.warnings, ...this.#warnings.values()];
  }

  warn({ code, message }: Warning): void {
    this.#warnings.set(code, { code, message });
  }

  result(): Result {
    const { external_id } = this.options;
    const { warnings } = this;
    const { networks } = this.provenance;
    return {
      ...(external_id && { external_id }),
      ...this.#roster.summary(
        this.duration,
        this.#methods.map((method) => withTemporaries(() => method.unsentLabels())),
      ),
      ...(warnings.length > 0 && { warnings }),
      produced_by: { version, model: this.#methods[0].modelId, ...(networks && { networks }), options: this.options },
    };
  }

  /** Gives the methods up to `seconds` of the waiting audio, and then the end if that has come. */
  #feed(seconds: number): DiarizerEvent[] {
    const events: DiarizerEvent[] = [];
    for (let fed = 0; fed < seconds && this.busy && this.#working < 0; fed += this.#blockSeconds) {
      if (this.#intake.atMark) {
        events.push(...this.#flushAtMark());
      } else if (this.#input === 'emptied') {
        this.#input = 'closed';
        events.push(
          ...this.#methods.flatMap((_, lane) =>
            this.#run(lane, (method) => method.end(this.#roster.timeIn(lane, this.duration))),
          ),
        );
      } else if (this.#intake.inGap) {
        events.push(...this.#passGap());
      } else {
        if (!this.#intake.ready) this.#input = 'emptied';
        events.push(...withTemporaries(() => this.#feedBlock()));
      }
    }
    return events;
  }

  /** Asks the methods for their guesses the first time, and sends those the second, when no method is busy. */
  #flushAtMark(): DiarizerEvent[] {
    const guesses = this.#guesses;
    this.#guesses = guesses ? undefined : [];
    if (!guesses) return this.#methods.flatMap((_, lane) => this.#run(lane, (method) => method.flush()));
    const { time, samples } = this.#intake.takeMark();
    const completed = withTemporaries(() => {
      // These samples come again with their whole block, so the real channel stage must not see them now.
      const rests = this.#openChannels().push(samples);
      return guesses.map((guess, lane) => {
        const [end, spoken] = [this.#roster.timeIn(lane, time), this.#roster.lastLabel(lane)];
        return this.#tails[lane].complete(guess, spoken, rests[lane] ?? new Float32Array(rests[0].length), end);
      });
    });
    return this.#roster.flush(roundToMilliseconds(time), completed);
  }

  /** The methods get a gap as silence until nothing that they heard can change. The rest of it costs nothing. */
  #passGap(): DiarizerEvent[] {
    const intake = this.#intake;
    const { takenTo, heardTo } = intake;
    const isSettled = this.#roster.settledTo > heardTo + LABEL_REACH_SECONDS;
    if (isSettled) intake.skipGap();
    const news = isSettled ? this.#roster.skip(intake.takenTo - takenTo) : withTemporaries(() => this.#feedBlock());
    const events: DiarizerEvent[] = [];
    const release = (): void => {
      if (this.#emptyRange) events.push(this.#emptyRange);
      this.#emptyRange = undefined;
    };
    for (const event of news) {
      const isEmpty = event.type === 'segments' && event.segments.length === 0;
      if (!isEmpty || event.from !== this.#emptyRange?.to) release();
      if (isEmpty) this.#emptyRange = { ...event, from: this.#emptyRange?.from ?? event.from };
      else events.push(event);
    }
    if (!intake.inGap) release();
    return events;
  }

  #feedBlock(): DiarizerEvent[] {
    const { takenTo } = this.#intake;
    const blocks = this.#channels.push(this.#intake.take());
    if (blocks.length > this.#methods.length) this.#addLane(false, {}, takenTo);
    for (const [lane, tail] of this.#tails.entries()) tail.push(blocks[lane]);
    return this.#methods.flatMap((_, lane) => this.#run(lane, (method) => method.push(blocks[lane])));
  }

  #addLane(ownChannel: boolean, origin: Origin, time: number): void {
    const method = this.createMethod(ownChannel);
    this.#methods.push(method);
    this.#tails.push(new Tail(method.sampleRate));
    this.#roster.addLane(origin, time);
  }

  /** Every call of a method has temporaries of its own. */
  #run(lane: number, call: (method: Method) => MethodEvent[]): DiarizerEvent[] {
    const events = withTemporaries(() => call(this.#methods[lane]));
    return this.#record(lane, events);
  }

  #record(lane: number, events: MethodEvent[]): DiarizerEvent[] {
    return events.flatMap((event) => {
      if (event.type !== 'guess') return this.#roster.record(lane, event);
      if (this.#guesses) this.#guesses[lane] = event;
      return [];
    });
  }

  #assertOpen(): void {
    if (this.#input !== 'open') throw new WhospokeError('ended', 'The audio has already ended.');
  }
}

import { Backlog } from '../audio/backlog.js';
import { Bleed } from './bleed.js';
import { ECHO_BANDS, EchoPath, Envelope } from './echo-path.js';
import { FilterBank, FRAMES_PER_SECOND } from './filter-bank.js';

/** How many times the expected echo a band may hold and still be echo. Less lets echo in; more loses overlap. */
const MARGIN = 4;
/** A frame holds the channel's own speech when this share of its power is beyond the margin. */
const OWN_SHARE = 0.2;
/** Each frame of own speech keeps the gate open a few more, so that a turn's weak sounds pass and a slip costs little. */
const HOLD_FRAMES_EARNED = 4;
const MAX_HOLD_FRAMES = 25;
/** The gate opens and shuts over this long, which makes no click. */
const FADE_SECONDS = 0.005;

const filterBanks = new Map<number, FilterBank>();

/** Silences a channel while all that it carries is echo or bleed of another. It delays nothing. */
export class EchoGate {
  /** Whether the last blocks held anything louder than their background. */
  heardSound = false;
  readonly #channels: GatedChannel[];
  readonly #pairs: { sides: Envelope[]; bleed: Bleed }[];
  readonly #filterBank: FilterBank;
  readonly #hop: number;

  constructor(channels: number, sampleRate: number) {
    const envelopes = Array.from({ length: channels }, () => new Envelope());
    this.#channels = envelopes.map((own) => new GatedChannel(own, envelopes, sampleRate));
    this.#pairs = envelopes.flatMap((second, index) =>
      envelopes
        .slice(0, index)
        .map((first) => ({ sides: [first, second], bleed: new Bleed(first.levels, second.levels) })),
    );
    const settings = {
      sampleRate,
      frameSeconds: 0.02,
      preEmphasis: 0.9,
      bands: ECHO_BANDS,
      lowHertz: 100,
      highHertz: 3800,
    };
    this.#filterBank = filterBanks.get(sampleRate) ?? new FilterBank(settings);
    filterBanks.set(sampleRate, this.#filterBank);
    this.#hop = sampleRate / FRAMES_PER_SECOND;
  }

  /** Takes a block of each channel, all of one length, and changes them in place. */
  push(blocks: Float32Array[]): Float32Array[] {
    const channels = this.#channels;
    const held = channels[0].samples.length;
    const rows = channels.map(({ samples }, index) => this.#filterBank.analyse(samples, blocks[index]));
    // A frame's verdict holds from its first sample, where that is in this block, until the next frame's.
    let done = 0;
    this.heardSound = false;
    for (let at = 0, start = -held; at < rows[0].length; at += ECHO_BANDS + 1, start += this.#hop) {
      for (let index = 0; index < channels.length; index++) {
        channels[index].apply(blocks[index], done, start);
        channels[index].envelope.append(rows[index].subarray(at, at + ECHO_BANDS));
      }
      done = Math.max(done, start);
      this.heardSound ||= channels[0].envelope.loud;
      this.#judgeBleed();
      for (const channel of channels) channel.judge();
    }
    for (let index = 0; index < channels.length; index++)
      channels[index].apply(blocks[index], done, blocks[index].length);
    return blocks;
  }

  #judgeBleed(): void {
    for (const channel of this.#channels) channel.envelope.bleeding = false;
    for (const { sides, bleed } of this.#pairs) {
      const side = bleed.judge(sides[0].loud || sides[1].loud);
      if (side !== undefined) sides[side].bleeding = true;
    }
  }
}

class GatedChannel {
  readonly samples = new Backlog();
  readonly #paths: EchoPath[];
  readonly #echo = new Float32Array(ECHO_BANDS);
  readonly #fadeStep: number;
  #holdFrames = 0;
  #shut = false;
  #gain = 1;
  /** The value that a shut gate rests at: fading a DC offset to 0 would make a thump. */
  #rest = 0;

  constructor(
    readonly envelope: Envelope,
    all: Envelope[],
    sampleRate: number,
  ) {
    this.#paths = all.filter((source) => source !== envelope).map((source) => new EchoPath(source, envelope));
    this.#fadeStep = 1 / (FADE_SECONDS * sampleRate);
  }

  /** Decides on the newest frame, which every channel's envelope must hold. */
  judge(): void {
    const { envelope } = this;
    const echo = this.#echo.fill(0);
    let live = false;
    for (const path of this.#paths) {
      path.predict(echo);
      live ||= path.live;
    }
    const { powers } = envelope;
    let total = 0;
    let unexplained = 0;
    for (let band = 0; band < ECHO_BANDS; band++) {
      total += powers[band];
      unexplained += Math.max(0, powers[band] - MARGIN * echo[band]);
    }
    const own = envelope.loud && !envelope.bleeding && unexplained > OWN_SHARE * total;
    envelope.sinceSpeech = own ? 0 : envelope.sinceSpeech + 1;
    this.#holdFrames = own
      ? Math.min(MAX_HOLD_FRAMES, this.#holdFrames + HOLD_FRAMES_EARNED)
      : Math.max(0, this.#holdFrames - 1);
    const talking = this.#holdFrames > 0;
    // Only a sound shuts the gate, so a channel with no echo keeps its background.
    this.#shut = !talking && (envelope.bleeding || (live && (this.#shut || envelope.loud)));
    for (const path of this.#paths) path.learn(talking);
  }

  apply(block: Float32Array, start: number, end: number): void {
    if (end <= start || (!this.#shut && this.#gain === 1)) return;
    if (this.#gain === 1) this.#rest = block.reduce((sum, sample) => sum + sample) / block.length;
    const step = this.#shut ? -this.#fadeStep : this.#fadeStep;
    let at = start;
    for (const target = this.#shut ? 0 : 1; at < end && this.#gain !== target; at++) {
      this.#gain = Math.max(0, Math.min(1, this.#gain + step));
      block[at] = this.#rest + this.#gain * (block[at] - this.#rest);
    }
    if (this.#shut) block.fill(this.#rest, at, end);
  }
}

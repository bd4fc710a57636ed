import type { PcmFormat } from '../audio/encodings.js';
import { type AudioSource, scanAudio } from '../audio/participant-files.js';
import type { ReadSettings } from '../audio/reading.js';
import { type ChannelStage, mixedChannels, SplitChannels } from '../diarizers/channel-stage.js';
import { Intake } from '../diarizers/intake.js';
import { withTemporaries } from '../kernels/runtime.js';
import { Cutter } from './cutter.js';
import { PIECE_RATE, type Piece } from './piece.js';

const BLOCK_SECONDS = 0.25;

interface Cutting {
  /** Whether each channel is transcribed alone, without its echo of the others. */
  split: boolean;
  maxSeconds: number;
}

/** A recording's pieces, each with the share of the recording that has been read. It reads only as far as it is asked. */
export async function* readPieces(
  source: AudioSource,
  cutting: Cutting,
  settings: ReadSettings,
): AsyncGenerator<{ piece: Piece; share: number }> {
  let signals: Signals | undefined;
  let share = 0;
  for await (const { samples, format, expectedSeconds } of scanAudio(source, settings)) {
    signals ??= new Signals(format, cutting);
    const pieces = signals.push(samples);
    if (expectedSeconds) share = Math.min(1, signals.duration / expectedSeconds);
    for (const piece of pieces) yield { piece, share };
  }
  for (const piece of signals?.end() ?? []) yield { piece, share };
}

/** The same signals that the diarizer hears, each with a cutter. */
class Signals {
  readonly #intake: Intake;
  readonly #stage: ChannelStage;
  readonly #cutters: Cutter[] = [];
  /** Any further signal holds what the channels share. */
  readonly #ownChannels: number;

  constructor(
    format: PcmFormat,
    private readonly cutting: Cutting,
  ) {
    const isSplit = cutting.split && format.channels > 1;
    this.#intake = new Intake(format, BLOCK_SECONDS);
    this.#stage = isSplit ? new SplitChannels(format, PIECE_RATE) : mixedChannels(format, PIECE_RATE);
    this.#ownChannels = isSplit ? format.channels : 0;
  }

  get duration(): number {
    return this.#intake.duration;
  }

  push(samples: Float32Array): Piece[] {
    const pieces: Piece[] = [];
    this.#intake.push(samples);
    while (this.#intake.ready) pieces.push(...this.#cutBlock());
    return pieces;
  }

  end(): Piece[] {
    return [...this.#cutBlock(), ...this.#cutters.flatMap((cutter) => cutter.end())];
  }

  #cutBlock(): Piece[] {
    const { takenTo } = this.#intake;
    return withTemporaries(() =>
      this.#stage.push(this.#intake.take()).flatMap((block, index) => {
        this.#cutters[index] ??= new Cutter(
          this.cutting.maxSeconds,
          index < this.#ownChannels ? index : undefined,
          takenTo,
        );
        return this.#cutters[index].push(block);
      }),
    );
  }
}

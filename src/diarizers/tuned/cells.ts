import { Backlog } from '../../audio/backlog.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { zeros } from '../../kernels/runtime.js';
import { ACTIVITY_OUTPUTS, ACTIVITY_WIDTH, FRAMES_PER_ROW, VOICE_DELAY_ROWS, VOICE_WIDTH } from '../../models/model.js';
import type { Heard } from './listener.js';

const ROW_SECONDS = FRAMES_PER_ROW / FRAMES_PER_SECOND;
/** Speakers are told apart in cells of at most this many rows. Shorter ones cost time and gain nothing. */
const CELL_ROWS = 6;
/** Log odds at which speech starts, and under which it stops. The distance between them keeps it from flickering. */
const SPEECH_ON = 1.5;
const SPEECH_OFF = -1.5;
/** Log odds of speech at which a row counts half as evidence of a voice. Coughs and music seldom pass it. */
const CLEAR_SPEECH = 2.7;
/** Log odds of overlap at which a row counts half, so that two voices at once do not pass for a third. */
const HALF_ALONE = 0.7;
/** Log odds of overlap to assume until they are known. */
const UNKNOWN_OVERLAP = -1;
/** The noise floor is the lowest level lately heard. Speech within so many decibels of it is faint. */
const FLOOR_RISE_DECIBELS_PER_SECOND = 2;
const FAINT_DECIBELS = 20;

const { earlySpeech, speech, overlap } = ACTIVITY_OUTPUTS;

/** A fraction of a second of unbroken speech. */
export interface Cell {
  start: number;
  end: number;
  /** How much of it is clearly one voice. */
  seconds: number;
  /** The mean log odds that two people are talking. */
  overlap: number;
  /** The highest level of the stream's speech up to here, in decibels. */
  loudest: number;
  /** Whether all of it is close to the noise floor. */
  faint: boolean;
}

/** Cells, and a row of `vectors` for each: the sum of the voice network's outputs over its clear speech. */
export interface Cells {
  cells: Cell[];
  vectors: Float32Array;
  /** The cells from this one on rest on a first guess, and come again in the next batch. */
  firstProvisional: number;
}

/** Cuts what the networks hear into cells. */
export class CellCutter {
  /** The networks' rows from `#row` on; because of their delays, these also tell of that row. */
  readonly #activity = new Backlog();
  readonly #voice = new Backlog();
  readonly #levels = new Backlog();
  #row = 0;
  #floor = Infinity;
  #loudest = -Infinity;
  #speaking = false;

  /** The time up to which cells are known, at least provisionally. */
  get heardTo(): number {
    return Math.max(0, this.#row + this.#voice.length / VOICE_WIDTH - VOICE_DELAY_ROWS) * ROW_SECONDS;
  }

  push(heard: Heard): Cells {
    this.#activity.append(heard.activity);
    this.#voice.append(heard.voice);
    this.#levels.append(heard.levels);
    for (const level of heard.levels)
      this.#floor = Math.min(level, this.#floor + FLOOR_RISE_DECIBELS_PER_SECOND * ROW_SECONDS);
    const [activity, voice, levels] = [this.#activity.values, this.#voice.values, this.#levels.values];
    const rows = Math.max(0, voice.length / VOICE_WIDTH - VOICE_DELAY_ROWS);
    const sureRows = voice.length / VOICE_WIDTH - speech.delayRows;
    const cells: Cell[] = [];
    const vectors = zeros(rows * VOICE_WIDTH);
    let done = { rows: 0, cells: 0, speaking: this.#speaking, loudest: this.#loudest };
    let { speaking, loudest } = done;
    let length = 0;
    for (let row = 0; row < rows; row++) {
      const sure = row < sureRows;
      const late = (row + speech.delayRows) * ACTIVITY_WIDTH;
      const odds = sure
        ? activity[late + speech.column]
        : activity[(row + earlySpeech.delayRows) * ACTIVITY_WIDTH + earlySpeech.column];
      speaking = odds > (speaking ? SPEECH_OFF : SPEECH_ON);
      if (speaking) {
        const time = (this.#row + row) * ROW_SECONDS;
        if (length++ === 0) cells.push({ start: time, end: time, seconds: 0, overlap: 0, loudest: 0, faint: true });
        const cell = cells[cells.length - 1];
        const second = sure ? activity[late + overlap.column] : UNKNOWN_OVERLAP;
        const weight = ROW_SECONDS * logistic(odds - CLEAR_SPEECH) * logistic(HALF_ALONE - second);
        cell.end = (this.#row + row + 1) * ROW_SECONDS;
        cell.seconds += weight;
        cell.overlap += (second - cell.overlap) / length;
        loudest = Math.max(loudest, levels[row]);
        cell.loudest = loudest;
        cell.faint &&= levels[row] < this.#floor + FAINT_DECIBELS;
        const [from, to] = [(row + VOICE_DELAY_ROWS) * VOICE_WIDTH, (cells.length - 1) * VOICE_WIDTH];
        for (let d = 0; d < VOICE_WIDTH; d++) vectors[to + d] += weight * voice[from + d];
      }
      if (!speaking || length === CELL_ROWS) {
        length = 0;
        if (sure) done = { rows: row + 1, cells: cells.length, speaking, loudest };
      }
    }
    this.#row += done.rows;
    this.#speaking = done.speaking;
    this.#loudest = done.loudest;
    this.#activity.take(done.rows * ACTIVITY_WIDTH);
    this.#voice.take(done.rows * VOICE_WIDTH);
    this.#levels.take(done.rows);
    return { cells, vectors: vectors.subarray(0, cells.length * VOICE_WIDTH), firstProvisional: done.cells };
  }
}

export function logistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

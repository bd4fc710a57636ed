import { Backlog } from '../../audio/backlog.js';
import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { withTemporaries, zeros } from '../../kernels/runtime.js';
import { VOICE_WIDTH } from '../../models/model.js';
import type { Cell, Cells } from './cells.js';
import { bestPath } from './decoder.js';
import { directionsOf, Voice } from './voice.js';

/** What a change of voice costs, in seconds of speech that fits perfectly: within speech, and after a full pause. */
const CHANGE_COST = 0.15;
const CHANGE_COST_AFTER_PAUSE = 0.08;
const FULL_PAUSE_SECONDS = 0.3;
/** Faint speech is murmur if it, and all speech before it, is this far under what follows within so many seconds. */
const MURMUR_DECIBELS = 28;
const MURMUR_SECONDS = 15;

/** Cells of a track, from `first` up to `end`. */
export interface Stretch {
  first: number;
  end: number;
}

export interface TrackedCell extends Cell {
  voice: Voice;
}

/** The cells whose labels may still change, and the voices, which also hold all that was settled before them. */
export class Track {
  readonly cells: TrackedCell[] = [];
  /** In order of creation. */
  readonly voices = [new Voice()];
  readonly #vectors = new Backlog();
  #provisional = 0;

  /** Takes new cells in place of the provisional ones. They start with the voice that spoke last. */
  extend({ cells, vectors, firstProvisional }: Cells): void {
    const voice = this.cells.at(-1)?.voice ?? this.voices[0];
    const kept = this.cells.length - this.#provisional;
    const old = this.#vectors.values;
    for (const [index, cell] of this.cells.splice(kept).entries())
      cell.voice.add(old, (kept + index) * VOICE_WIDTH, cell.seconds, -1);
    this.#vectors.truncate(kept * VOICE_WIDTH);
    this.#vectors.append(vectors);
    for (const [index, { start, end, seconds, overlap, loudest, faint }] of cells.entries()) {
      this.cells.push({ start, end, seconds, overlap, loudest, faint, voice });
      voice.add(vectors, index * VOICE_WIDTH, seconds);
    }
    this.#provisional = cells.length - firstProvisional;
  }

  /** The first cell that ends after `time`. */
  indexAt(time: number): number {
    return this.cells.findLastIndex(({ end }) => end <= time) + 1;
  }

  /** Forgets the cells that end by `time`. Their voices keep them. */
  settle(time: number): void {
    const { length } = this.cells.splice(0, this.indexAt(time));
    this.#vectors.take(length * VOICE_WIDTH);
  }

  /**
   * Takes all evidence from the cells since `first` that have proved to be talk in the background. The activity network
   * passes over such talk too, but only once it has heard someone speak up close.
   */
  discountMurmur(first: number): void {
    const vectors = this.#vectors.values;
    const { cells } = this;
    for (let index = first, later = first; index < cells.length; index++) {
      const cell = cells[index];
      while (later + 1 < cells.length && cells[later + 1].start < cell.end + MURMUR_SECONDS) later++;
      if (!cell.faint || cell.loudest > cells[later].loudest - MURMUR_DECIBELS) continue;
      cell.voice.add(vectors, index * VOICE_WIDTH, cell.seconds, -1);
      vectors.fill(0, index * VOICE_WIDTH, (index + 1) * VOICE_WIDTH);
      cell.seconds = 0;
    }
  }

  /** Makes `voice`, which no cell belongs to, the sum of some cells. */
  sumInto(voice: Voice, first: number, end: number): Voice {
    voice.clear();
    const vectors = this.#vectors.values;
    for (let index = first; index < end; index++) voice.add(vectors, index * VOICE_WIDTH, this.cells[index].seconds);
    return voice;
  }

  /** Gives the cells from `first` on these voices, and returns whether that changed any. */
  assign(first: number, voices: readonly Voice[]): boolean {
    const vectors = this.#vectors.values;
    let changed = false;
    for (let index = first; index < first + voices.length; index++) {
      const cell = this.cells[index];
      const voice = voices[index - first];
      if (cell.voice === voice) continue;
      cell.voice.add(vectors, index * VOICE_WIDTH, cell.seconds, -1);
      voice.add(vectors, index * VOICE_WIDTH, cell.seconds);
      cell.voice = voice;
      changed = true;
    }
    return changed;
  }

  merge(voice: Voice, into: Voice): void {
    into.add(voice.sum, 0, voice.seconds);
    for (const cell of this.cells) if (cell.voice === voice) cell.voice = into;
    this.voices.splice(this.voices.indexOf(voice), 1);
  }

  /** How well some cells fit some voices: a row for each cell, which holds about its seconds for its own voice. */
  fits(first: number, end: number, voices: readonly Voice[]): Float32Array {
    const vectors = this.#vectors.values.subarray(first * VOICE_WIDTH, end * VOICE_WIDTH);
    return multiply(matrixOf(vectors, VOICE_WIDTH), transposed(directionsOf(voices)));
  }

  /** Labels some cells afresh among `voices`, which also adapts those. Returns whether any label changed. */
  decode(first: number, end = this.cells.length, voices: readonly Voice[] = this.voices): boolean {
    if (voices.length === 1) return false;
    return withTemporaries(() => {
      const { cells } = this;
      const scores = this.fits(first, end, voices);
      const sureness = zeros(voices.length);
      for (let voice = 0; voice < voices.length; voice++) sureness[voice] = voices[voice].sureness;
      const costs = zeros(end - first);
      for (let index = first, at = 0; index < end; index++) {
        const { start, seconds } = cells[index];
        const pause = index > 0 ? Math.min(1, (start - cells[index - 1].end) / FULL_PAUSE_SECONDS) : 1;
        costs[index - first] = CHANGE_COST + pause * (CHANGE_COST_AFTER_PAUSE - CHANGE_COST);
        // The log-likelihood under a Gaussian about the expected direction, which is shorter for a voice little known.
        for (let voice = 0; voice < sureness.length; voice++, at++)
          scores[at] = sureness[voice] * (scores[at] - (sureness[voice] * seconds) / 2);
      }
      const path = bestPath(scores, voices.length, costs, first > 0 ? voices.indexOf(cells[first - 1].voice) : -1);
      return this.assign(
        first,
        path.map((state) => voices[state]),
      );
    });
  }
}

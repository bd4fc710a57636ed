import { withTemporaries } from '../../kernels/runtime.js';
import type { Cells } from './cells.js';
import { Census } from './census.js';
import { type Headcount, type Speaker, Speakers } from './speakers.js';
import { Track } from './track.js';
import { type Turn, turnsOf } from './turns.js';
import { SPENT_SECONDS } from './voice.js';

/** The stretch that is decoded again as speech arrives. */
const RECENT_SECONDS = 6;
/** A voice with less speech than this is judged again at once whenever it speaks; the rest wait for a review. */
const YOUNG_SECONDS = 10;
/** Each trial of a review takes its seed from the next of so many parts, so that one odd sound cannot take every trial. */
const SEED_PARTS = 4;
/** A review makes trials until they have covered this many cells. */
const REVIEW_CELLS = 250;
/** Every so many reviews, the voice that spoke last is also tried as two. */
const REVIEWS_PER_HALVING = 2;
/** A closing trial takes its seed from this many cells, and may claim those this many times as far on each side. */
const CLOSING_SEED_CELLS = 125;
const CLOSING_REACH = 3;
const CLOSING_ROUNDS = 6;
/** Enough cells before a range to label it as a longer one would. */
const CONTEXT_SECONDS = 3;

/** Says whose each cell is: when to decode, try new voices, merge and regroup, as a stream goes on and at its end. */
export class Tracker {
  readonly #track = new Track();
  readonly #census: Census;
  readonly #speakers: Speakers;
  #trials = 0;
  #reviews = 0;

  constructor(headcount: Headcount, onMerge: (speaker: Speaker, into: Speaker) => void) {
    this.#speakers = new Speakers(this.#track.voices, headcount, onMerge);
    const mostVoices = headcount.most === 1 ? 1 : 8 + Math.ceil(1.2 * headcount.most);
    this.#census = new Census(this.#track, mostVoices, (voice, into) => this.#speakers.unite(voice, into));
  }

  /** Takes the newest cells, and labels them with the help of the last few seconds. */
  follow(cells: Cells): void {
    const track = this.#track;
    track.extend(cells);
    const last = cells.cells.at(-1);
    if (!last) return;
    const first = track.indexAt(last.end - RECENT_SECONDS);
    track.decode(first);
    this.#census.tryLatest(first);
    const { voice } = track.cells[track.cells.length - 1];
    if (voice.seconds < YOUNG_SECONDS) this.#speakers.regroup(voice);
  }

  /** Goes over the cells since `time` with what is known now. */
  review(time: number): void {
    const track = this.#track;
    const field = { first: track.indexAt(time), end: track.cells.length };
    withTemporaries(() => {
      track.discountMurmur(field.first);
      track.decode(field.first);
      this.#census.merge();
      // A short field is cheap to try, and early mistakes are the ones that last.
      for (let trials = Math.min(SEED_PARTS, REVIEW_CELLS / (field.end - field.first)); trials > 0; trials--) {
        const part = this.#trials++ % SEED_PARTS;
        const [first, end] = [part, part + 1].map(
          (edge) => field.first + Math.floor(((field.end - field.first) * edge) / SEED_PARTS),
        );
        this.#census.tryWorst({ first, end }, field);
      }
      const last = track.cells.at(-1);
      if (last && ++this.#reviews % REVIEWS_PER_HALVING === 0) this.#census.tryHalf(last.voice, field);
      this.#speakers.regroup();
    });
  }

  /** Goes over the cells since `time` for the last time, pausing between steps. */
  *conclude(time: number): Generator<void, void> {
    const track = this.#track;
    const field = { first: track.indexAt(time), end: track.cells.length };
    track.discountMurmur(field.first);
    yield* this.#converge(field.first);
    for (let first = field.first; first < field.end; first += CLOSING_SEED_CELLS) {
      const reach = CLOSING_REACH * CLOSING_SEED_CELLS;
      const end = Math.min(field.end, first + CLOSING_SEED_CELLS);
      this.#census.tryWorst(
        { first, end },
        { first: Math.max(field.first, first - reach), end: Math.min(field.end, end + reach) },
      );
      yield;
    }
    yield* this.#converge(field.first);
    const speakers = this.#speakers;
    // The second time lets the other voices of a new speaker follow the first.
    speakers.regroup();
    speakers.regroup();
    speakers.dismissSlight();
  }

  /** Divides the speech since `time` until `count` speakers have turns, or there is none to spare. */
  *makeUp(count: number, time: number): Generator<void, void> {
    const track = this.#track;
    const speakers = this.#speakers;
    const field = { first: track.indexAt(time), end: track.cells.length };
    const cells = track.cells.slice(field.first);
    const spokeEarlier = speakers.all.filter(
      (speaker) =>
        cells.reduce(
          (rest, { voice, seconds }) => (speakers.of(voice) === speaker ? rest - seconds : rest),
          speaker.seconds,
        ) > SPENT_SECONDS,
    );
    for (let tries = 0; tries < 4 * count; tries++) {
      if (
        new Set([
          ...spokeEarlier,
          ...this.turnsFrom(time, false).flatMap(({ speaker, end }) => (end > time ? [speaker] : [])),
        ]).size >= count
      )
        return;
      if (!speakers.divide(new Set(cells.map(({ voice }) => voice))) && !this.#census.force(field)) return;
      yield;
    }
  }

  /** The turns from a little before `time` on. */
  turnsFrom(time: number, overlap: boolean): Turn[] {
    return turnsOf(this.#track, this.#speakers, this.#track.indexAt(time - CONTEXT_SECONDS), overlap);
  }

  /** Nothing before `time` will be asked for again. */
  settle(time: number): void {
    this.#track.settle(time - CONTEXT_SECONDS);
  }

  *#converge(first: number): Generator<void, void> {
    for (let round = 0; round < CLOSING_ROUNDS && (this.#track.decode(first) || this.#census.merge()); round++) yield;
    this.#census.merge();
  }
}

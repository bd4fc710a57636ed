import { type Layer, spanOf } from '../../acoustic/network.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { HOP, MEL_BANDS } from '../../features/spectrogram.js';
import { logistic } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { FRAMES_PER_ROW, VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';
import type { Chance } from './chance.js';
import { anyResponse, filtered, levelled, powersOf, samplesFor } from './channel.js';
import { Learner } from './learner.js';
import { schedule } from './optimisers.js';
import { Replay } from './replay.js';
import { ACTIVITY_SHAPES, DELAYS } from './shapes.js';
import { mixInto, type Sounds } from './sounds.js';

const BATCH = 16;
const SCENE_FRAMES = 800;
const RATE = 0.003;
const WEIGHT_DECAY = 0.25;
/** Telling two voices from one is the harder task, so its errors count for more. */
const OVERLAP_WEIGHT = 2;
/** Nobody need be recognised here, so talkers are played further from their own speed. */
const SPEEDS = [100, 100, 100, 80, 89, 112, 125];
/** One person's shorter pauses count as speech. */
const BRIDGED_FRAMES = 30;

interface Scene {
  powers: Float32Array;
  /** How many people talk in each frame. */
  talking: Uint8Array;
}

/** Trains a network that says whether anyone is speaking, and whether two are. */
export function trainActivityNetwork(
  sounds: Sounds,
  steps: number,
  chance: Chance,
  report: (loss: number) => void,
): Layer[] {
  const learner = new Learner(ACTIVITY_SHAPES, WEIGHT_DECAY, chance);
  const scenes = new Replay(() => stageScene(sounds, chance), 1000, 5, chance);
  const lastFrameOfFirstRow = spanOf(ACTIVITY_SHAPES).first / MEL_BANDS - 1;
  for (let step = 0; step < steps; step++) {
    withTemporaries(() => {
      // Scenes follow one another as cuts in one recording.
      const input = temporary(BATCH * SCENE_FRAMES * MEL_BANDS);
      const talking = new Uint8Array(BATCH * SCENE_FRAMES);
      for (let index = 0; index < BATCH; index++) {
        const scene = scenes.draw();
        talking.set(scene.talking, index * SCENE_FRAMES);
        // A stream may have just begun, or have been much louder; after speech, a pause is far under the peak.
        const louder = chance.of(0.25)
          ? 0
          : chance.gain(-3, scene.talking.includes(1) ? (chance.of(0.7) ? 6 : 22) : 45) ** 2;
        withTemporaries(() => {
          const response = anyResponse(chance, 4, chance.of(0.4));
          input.set(levelled(filtered(scene.powers, response), louder), index * SCENE_FRAMES * MEL_BANDS);
        });
      }
      const output = learner.forward(input);
      const gradient = temporary(output.length);
      const rows = output.length / VAD_WIDTH;
      let loss = 0;
      for (let row = 0; row < rows; row++) {
        for (const { column, people, delay } of Object.values(VAD_OUTPUTS)) {
          const truth = talking[lastFrameOfFirstRow + (row - DELAYS[delay]) * FRAMES_PER_ROW - 1] >= people ? 1 : 0;
          const error = logistic(output[row * VAD_WIDTH + column]) - truth;
          gradient[row * VAD_WIDTH + column] = people > 1 ? OVERLAP_WEIGHT * error : error;
          loss -= Math.log(1 - Math.abs(error) + 1e-9) / rows;
        }
      }
      learner.learn(gradient, RATE * schedule(step, steps));
      report(loss);
    });
  }
  return learner.finished();
}

/** A few seconds of a made-up conversation, or of no speech at all. */
function stageScene(sounds: Sounds, chance: Chance): Scene {
  const length = samplesFor(SCENE_FRAMES);
  const talking = new Uint8Array(SCENE_FRAMES);
  const speaks = chance.of(0.72);
  const mix = speaks ? converse(talking, sounds, chance) : temporary(length);
  const loudest = speaks ? -6 : 0;
  const hiss = chance.gain(-60, loudest - 8);
  if (chance.of(0.85)) mixInto(mix, sounds.hiss(length), hiss);
  if (speaks && talking[SCENE_FRAMES / 4] && chance.of(0.25)) {
    // Someone in the next room, far under a voice that has been heard, is no part of the conversation.
    const murmur = sounds
      .anyRoom()
      .reverberate(sounds.speech(sounds.anyVoice(), Math.round(chance.scale(50, 500)) * HOP));
    const gain = chance.gain(-45, -28);
    mixInto(mix, murmur, gain, Math.round(chance.between(0.25, 1) * length));
    if (hiss < gain / 10) mixInto(mix, sounds.hiss(length), gain * chance.gain(-20, -5));
  }
  if (chance.of(0.4)) mixInto(mix, sounds.pauses(length), chance.gain(-10, 8));
  if (chance.of(speaks ? 0.3 : 0.6)) mixInto(mix, sounds.garbage(length), chance.gain(loudest - 24, loudest));
  if (chance.of(speaks ? 0.12 : 0.4)) {
    const band = sounds.melody(length);
    while (chance.of(0.45)) mixInto(band, sounds.melody(length), chance.gain(-10, 0));
    mixInto(mix, chance.of(0.6) ? sounds.anyRoom().reverberate(band) : band, chance.gain(loudest - 22, loudest - 2));
  }
  if (chance.of(0.1)) mixInto(mix, sounds.tones(length), chance.gain(-45, loudest - 6));
  while (chance.of(0.6)) {
    const eventLength = Math.round(chance.scale(5, 300)) * HOP;
    const kind = chance.random();
    const event =
      kind < 0.5 ? sounds.garbage(eventLength) : kind < 0.9 ? sounds.gust(eventLength) : sounds.tones(eventLength);
    const heard = chance.of(0.3) ? sounds.anyRoom().reverberate(event) : event;
    mixInto(mix, heard, chance.gain(-30, 3), chance.below(length));
  }
  if (chance.of(0.1)) {
    // A muted line, or the silence that a stream starts from.
    const frames = chance.below(SCENE_FRAMES / 3);
    const from = chance.pick([0, SCENE_FRAMES - frames]);
    mix.fill(0, from * HOP, samplesFor(from + frames));
    talking.fill(0, from, from + frames);
  }
  return { powers: powersOf(mix, chance).slice(), talking };
}

/** Two people taking turns, with gaps and interruptions. Counts them into `talking`. */
function converse(talking: Uint8Array, sounds: Sounds, chance: Chance): Float32Array {
  const length = samplesFor(SCENE_FRAMES);
  const people = [1, chance.gain(chance.of(0.7) ? -6 : -20, 0)].map((gain) => ({
    voice: { talker: sounds.anyTalker(), speed: chance.pick(SPEEDS) },
    gain,
    track: temporary(length),
    busyUntil: -Infinity,
  }));
  const framesOf = (low: number, high: number): number => Math.round(chance.scale(low, high) * FRAMES_PER_SECOND);
  let turn = chance.below(2);
  for (let at = chance.of(0.5) ? 0 : framesOf(0.2, 6); at < SCENE_FRAMES; ) {
    const person = people[turn];
    const start = Math.max(at, person.busyUntil);
    const frames = framesOf(0.3, 6);
    mixInto(person.track, sounds.speech(person.voice, frames * HOP), person.gain * chance.gain(-5, 2), start * HOP);
    const from = start - person.busyUntil < BRIDGED_FRAMES ? person.busyUntil : start + 2;
    person.busyUntil = start + frames - 1;
    for (let frame = from; frame < Math.min(SCENE_FRAMES, person.busyUntil); frame++) talking[frame]++;
    const end = Math.max(...people.map(({ busyUntil }) => busyUntil));
    const interrupts = chance.of(0.3);
    if (interrupts || chance.of(0.5)) turn = 1 - turn;
    at = interrupts ? Math.max(start + 10, end - framesOf(0.3, 3)) : end + framesOf(0.1, 4);
  }
  const reverberant = chance.of(0.5);
  const mix = temporary(length);
  for (const { track } of people) mixInto(mix, reverberant ? sounds.anyRoom().reverberate(track) : track, 1);
  return mix;
}

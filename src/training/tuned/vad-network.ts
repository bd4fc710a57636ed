import { type Layer, spanOf } from '../../acoustic/network.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { HOP, MEL_BANDS } from '../../features/spectrogram.js';
import { logistic } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { FRAMES_PER_ROW, VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';
import { type Augmentation, mixInto } from './augmentation.js';
import { anyResponse, filtered, gainNormalised, powersOf, samplesFor } from './channel.js';
import { Learner } from './learner.js';
import { schedule } from './optimisers.js';
import { Replay } from './replay.js';
import { DELAYS, VAD_SHAPES } from './shapes.js';

const BATCH = 16;
const SCENE_FRAMES = 800;
const RATE = 0.003;
const WEIGHT_DECAY = 0.25;
/** Telling two speakers from one is the harder task, so its errors count for more. */
const OVERLAP_WEIGHT = 2;
/** Nobody need be recognised here, so speakers are played further from their own speed. */
const SPEEDS = [100, 100, 100, 80, 89, 112, 125];
/** One person's shorter pauses count as speech. */
const BRIDGED_FRAMES = 30;

interface Scene {
  powers: Float32Array;
  /** How many people talk in each frame. */
  talking: Uint8Array;
}

/** Trains the voice activity (VAD) network, which says whether anyone is speaking, and whether two are. */
export function trainVadNetwork(augmentation: Augmentation, steps: number, report: (loss: number) => void): Layer[] {
  const { random } = augmentation;
  const learner = new Learner(VAD_SHAPES, WEIGHT_DECAY, random);
  const scenes = new Replay(() => stageScene(augmentation), 1000, 5, random);
  const lastFrameOfFirstRow = spanOf(VAD_SHAPES).first / MEL_BANDS - 1;
  for (let step = 0; step < steps; step++) {
    withTemporaries(() => {
      // Scenes follow one another as cuts in one recording.
      const input = temporary(BATCH * SCENE_FRAMES * MEL_BANDS);
      const talking = new Uint8Array(BATCH * SCENE_FRAMES);
      for (let index = 0; index < BATCH; index++) {
        const scene = scenes.draw();
        talking.set(scene.talking, index * SCENE_FRAMES);
        // A stream may have just begun, or have been much louder; after speech, a pause is far under the peak.
        const louder = random.chance(0.25)
          ? 0
          : random.gain(-3, scene.talking.includes(1) ? (random.chance(0.7) ? 6 : 22) : 45) ** 2;
        withTemporaries(() => {
          const response = anyResponse(random, 4, random.chance(0.4));
          input.set(gainNormalised(filtered(scene.powers, response), louder), index * SCENE_FRAMES * MEL_BANDS);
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
function stageScene(augmentation: Augmentation): Scene {
  const { random } = augmentation;
  const length = samplesFor(SCENE_FRAMES);
  const talking = new Uint8Array(SCENE_FRAMES);
  const speaks = random.chance(0.72);
  const mix = speaks ? converse(talking, augmentation) : temporary(length);
  const loudest = speaks ? -6 : 0;
  const hiss = random.gain(-60, loudest - 8);
  if (random.chance(0.85)) mixInto(mix, augmentation.hiss(length), hiss);
  if (speaks && talking[SCENE_FRAMES / 4] && random.chance(0.25)) {
    // Someone in the next room, far under a voice that has been heard, is no part of the conversation.
    const room = augmentation.anyRoom();
    const dry = augmentation.speech(augmentation.anyPerturbedSpeaker(), Math.round(random.logUniform(50, 500)) * HOP);
    const gain = random.gain(-45, -28);
    mixInto(mix, room.reverberate(dry), gain, Math.round(random.between(0.25, 1) * length));
    if (hiss < gain / 10) mixInto(mix, augmentation.hiss(length), gain * random.gain(-20, -5));
  }
  if (random.chance(0.4)) mixInto(mix, augmentation.pauses(length), random.gain(-10, 8));
  if (random.chance(speaks ? 0.3 : 0.6)) mixInto(mix, augmentation.garbage(length), random.gain(loudest - 24, loudest));
  if (random.chance(speaks ? 0.12 : 0.4)) {
    const band = augmentation.melody(length);
    while (random.chance(0.45)) mixInto(band, augmentation.melody(length), random.gain(-10, 0));
    const heard = random.chance(0.6) ? augmentation.anyRoom().reverberate(band) : band;
    mixInto(mix, heard, random.gain(loudest - 22, loudest - 2));
  }
  if (random.chance(0.1)) mixInto(mix, augmentation.tones(length), random.gain(-45, loudest - 6));
  while (random.chance(0.6)) {
    const eventLength = Math.round(random.logUniform(5, 300)) * HOP;
    const kind = random.uniform();
    const event = augmentation[kind < 0.5 ? 'garbage' : kind < 0.9 ? 'gust' : 'tones'](eventLength);
    const heard = random.chance(0.3) ? augmentation.anyRoom().reverberate(event) : event;
    mixInto(mix, heard, random.gain(-30, 3), random.below(length));
  }
  if (random.chance(0.1)) {
    // A muted line, or the silence that a stream starts from.
    const frames = random.below(SCENE_FRAMES / 3);
    const from = random.pick([0, SCENE_FRAMES - frames]);
    mix.fill(0, from * HOP, samplesFor(from + frames));
    talking.fill(0, from, from + frames);
  }
  return { powers: powersOf(mix, random).slice(), talking };
}

/** Two people taking turns, with gaps and interruptions. Counts them into `talking`. */
function converse(talking: Uint8Array, augmentation: Augmentation): Float32Array {
  const { random } = augmentation;
  const length = samplesFor(SCENE_FRAMES);
  const people = [1, random.gain(random.chance(0.7) ? -6 : -20, 0)].map((gain) => ({
    perturbed: { speaker: augmentation.anySpeaker(), speed: random.pick(SPEEDS) },
    gain,
    track: temporary(length),
    busyUntil: -Infinity,
  }));
  const framesOf = (low: number, high: number): number => Math.round(random.logUniform(low, high) * FRAMES_PER_SECOND);
  let turn = random.below(2);
  for (let at = random.chance(0.5) ? 0 : framesOf(0.2, 6); at < SCENE_FRAMES; ) {
    const person = people[turn];
    const start = Math.max(at, person.busyUntil);
    const frames = framesOf(0.3, 6);
    const speech = augmentation.speech(person.perturbed, frames * HOP);
    mixInto(person.track, speech, person.gain * random.gain(-5, 2), start * HOP);
    const from = start - person.busyUntil < BRIDGED_FRAMES ? person.busyUntil : start + 2;
    person.busyUntil = start + frames - 1;
    for (let frame = from; frame < Math.min(SCENE_FRAMES, person.busyUntil); frame++) talking[frame]++;
    const end = Math.max(...people.map(({ busyUntil }) => busyUntil));
    const interrupts = random.chance(0.3);
    if (interrupts || random.chance(0.5)) turn = 1 - turn;
    at = interrupts ? Math.max(start + 10, end - framesOf(0.3, 3)) : end + framesOf(0.1, 4);
  }
  const reverberant = random.chance(0.5);
  const mix = temporary(length);
  for (const { track } of people) mixInto(mix, reverberant ? augmentation.anyRoom().reverberate(track) : track, 1);
  return mix;
}

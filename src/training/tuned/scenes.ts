import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { HOP } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import { type Augmentation, mixInto } from './augmentation.js';
import { powersOf, samplesFor } from './channel.js';
import type { CorpusSpeaker } from './corpus.js';

export const SCENE_FRAMES = 800;
const LENGTH = samplesFor(SCENE_FRAMES);
/** Nobody need be recognised here, so speakers are played further from their own speed. */
const SPEEDS = [100, 100, 100, 80, 89, 112, 125];
/** One person's shorter pauses count as speech. */
const BRIDGED_FRAMES = 30;
/** A party this far under the loudest is still speech. */
const QUIETEST_DECIBELS = -33;
/** Under this, a voice cannot be heard beneath the other. Such overlap would only teach the network to guess. */
const MASKED_DECIBELS = -14;

export interface Scene {
  powers: Float32Array;
  /** How many people talk in each frame. */
  talking: Uint8Array;
  /** How much louder than the scene its stream may lately have been. */
  headroomDecibels: number;
}

/** A few seconds of a made-up conversation, or of no speech at all. */
export function stageScene(augmentation: Augmentation, anySpeaker: () => CorpusSpeaker): Scene {
  const { random, synthesiser } = augmentation;
  const talking = new Uint8Array(SCENE_FRAMES);
  const speaks = random.chance(0.78);
  const quieter = speaks ? random.between(random.chance(0.75) ? -7 : QUIETEST_DECIBELS, 0) : 0;
  const mix = speaks ? converse(talking, quieter, augmentation, anySpeaker) : temporary(LENGTH);
  // Whatever goes on throughout must leave the quieter party audible.
  const loudest = speaks ? Math.min(-5, quieter - 2) : 0;
  const under = (sound: Float32Array, range: number): void =>
    mixInto(mix, sound, random.gain(loudest - range, loudest));
  const inRoom = (sound: Float32Array, share: number): Float32Array =>
    random.chance(share) ? augmentation.anyRoom().reverberate(sound) : sound;

  const hiss = random.gain(-60, loudest - 8);
  if (random.chance(0.85)) mixInto(mix, synthesiser.hiss(LENGTH), hiss);
  if (quieter > -7 && talking[SCENE_FRAMES / 4] && random.chance(0.2)) {
    // Someone in the next room, far under a voice that has been heard, is no part of the conversation.
    const dry = augmentation.speech(augmentation.anyPerturbedSpeaker(), Math.round(random.logUniform(50, 500)) * HOP);
    const gain = random.gain(-48, -32);
    mixInto(mix, inRoom(dry, 1), gain, Math.round(random.between(0.25, 1) * LENGTH));
    if (hiss < gain / 10) mixInto(mix, synthesiser.hiss(LENGTH), gain * random.gain(-15, -3));
  }
  if (random.chance(0.4)) mixInto(mix, augmentation.pauses(LENGTH), random.gain(quieter - 10, quieter + 8));
  if (random.chance(speaks ? 0.38 : 0.6)) under(augmentation.garbage(LENGTH), 22);
  if (random.chance(speaks ? 0.14 : 0.4)) {
    const band = synthesiser.melody(LENGTH);
    while (random.chance(0.45)) mixInto(band, synthesiser.melody(LENGTH), random.gain(-10, 0));
    under(inRoom(band, 0.6), 20);
  }
  if (random.chance(0.1)) under(augmentation.applause(LENGTH), 20);
  if (random.chance(0.1)) mixInto(mix, augmentation.crowd(LENGTH), random.gain(loudest - 26, loudest - 7));
  if (random.chance(0.1)) mixInto(mix, synthesiser.tones(LENGTH), random.gain(-45, loudest - 6));
  while (random.chance(0.6)) {
    const length = Math.round(random.logUniform(5, 300)) * HOP;
    const kind = random.uniform();
    const event = kind < 0.5 ? augmentation.garbage(length) : synthesiser[kind < 0.9 ? 'gust' : 'tones'](length);
    mixInto(mix, inRoom(event, 0.3), random.gain(quieter - 30, quieter + 3), random.below(LENGTH));
  }
  if (random.chance(0.1)) {
    // A muted line, or the silence that a stream starts from.
    const frames = random.below(SCENE_FRAMES / 3);
    const from = random.pick([0, SCENE_FRAMES - frames]);
    mix.fill(0, from * HOP, samplesFor(from + frames));
    talking.fill(0, from, from + frames);
  }
  return {
    powers: powersOf(mix, random).slice(),
    talking,
    headroomDecibels: speaks ? quieter - QUIETEST_DECIBELS : 50,
  };
}

/** Two people taking turns, with gaps, interruptions and words of assent. Counts them into `talking`. */
function converse(
  talking: Uint8Array,
  quieter: number,
  augmentation: Augmentation,
  anySpeaker: () => CorpusSpeaker,
): Float32Array {
  const { random } = augmentation;
  const people = [0, quieter].map((decibels) => ({
    perturbed: { speaker: anySpeaker(), speed: random.pick(SPEEDS) },
    gain: 10 ** (decibels / 20),
    track: temporary(LENGTH),
    busyUntil: -Infinity,
  }));
  const framesOf = (low: number, high: number): number => Math.round(random.logUniform(low, high) * FRAMES_PER_SECOND);
  const say = (person: (typeof people)[number], at: number, frames: number): number => {
    const start = Math.max(at, person.busyUntil);
    const speech = augmentation.speech(person.perturbed, frames * HOP);
    mixInto(person.track, speech, person.gain * random.gain(-5, 2), start * HOP);
    const from = start - person.busyUntil < BRIDGED_FRAMES ? person.busyUntil : start + 2;
    person.busyUntil = start + frames - 1;
    for (let frame = from; frame < Math.min(SCENE_FRAMES, person.busyUntil); frame++) talking[frame]++;
    return start;
  };
  const overlaps = quieter > MASKED_DECIBELS && random.chance(0.75);
  let turn = random.below(2);
  for (let at = random.chance(0.55) ? 0 : framesOf(0.2, 6); at < SCENE_FRAMES; ) {
    const frames = framesOf(0.3, 6);
    const start = say(people[turn], at, frames);
    if (overlaps && frames > 100 && random.chance(0.35))
      say(people[1 - turn], start + random.below(frames), framesOf(0.3, 0.9));
    const end = Math.max(...people.map(({ busyUntil }) => busyUntil));
    const interrupts = overlaps && random.chance(0.4);
    if (interrupts || random.chance(0.5)) turn = 1 - turn;
    at = interrupts ? Math.max(start + 10, end - framesOf(0.3, 3)) : end + framesOf(0.05, 4);
  }
  // Both are in one room, or each is at their own end of a call.
  const together = random.chance(0.4);
  const mix = temporary(LENGTH);
  for (const { track } of people)
    mixInto(mix, together || random.chance(0.2) ? augmentation.anyRoom().reverberate(track) : track, 1);
  return mix;
}

import type { Voiceprint } from '../models/resources.js';
import { combine, ownOf } from '../models/voiceprints.js';
import type { Tables } from './tables.js';

type Row = Tables['voiceprints'];

/** A voiceprint of the same recording by the newer file of a group's model. */
export interface NewerVoiceprint {
  sha256: string;
  voiceprint: Voiceprint;
}

/** The columns that an enrolment writes. */
export function contentOf(voiceprint: Voiceprint, next?: NewerVoiceprint) {
  const large = voiceprint.own && voiceprint;
  const own = ownOf(voiceprint);
  return {
    direction: bytesOf(own.direction),
    seconds: own.seconds,
    speaker_model: large?.model ?? null,
    speaker_direction: large ? bytesOf(large.direction) : null,
    speaker_seconds: large?.seconds ?? null,
    enrolled_at: Date.now(),
    next_sha256: next?.sha256 ?? null,
    next_direction: next ? bytesOf(next.voiceprint.direction) : null,
    next_seconds: next?.voiceprint.seconds ?? null,
  };
}

export function voiceprintOf(row: Row): Voiceprint {
  const own = { direction: floatsOf(row.direction), seconds: row.seconds };
  const { speaker_model: model, speaker_direction: direction, speaker_seconds: seconds } = row;
  return model && direction && seconds !== null ? { direction: floatsOf(direction), seconds, model, own } : own;
}

/** A row's voiceprint by the newer file, once more speech is added to it. */
export function joinedNext(row: Row, added?: NewerVoiceprint): NewerVoiceprint | undefined {
  const { next_sha256: sha256, next_direction: direction, next_seconds: seconds } = row;
  if (!sha256 || !direction || seconds === null || (added && added.sha256 !== sha256)) return added;
  const held = { direction: floatsOf(direction), seconds };
  return { sha256, voiceprint: added ? combine([held, added.voiceprint]) : held };
}

function floatsOf(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}

function bytesOf(direction: Float32Array): Uint8Array {
  return new Uint8Array(direction.slice().buffer);
}

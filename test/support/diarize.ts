import { createDiarizer } from '../../src/diarizers/create.js';
import { ratesOf, scoreRecording } from '../../src/timeline/score.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { RATE } from './calls.js';

/** Does a diarizer's waiting work, and returns its events. */
export function drain(diarizer) {
  const events = [];
  while (diarizer.busy) events.push(...diarizer.step());
  return events;
}

export function give(diarizer, piece: Float32Array | number | 'flush') {
  if (piece === 'flush') return diarizer.flush();
  return typeof piece === 'number' ? diarizer.gap(piece) : diarizer.push(piece);
}

/** Diarizes pieces of audio to the end. A number among them is a gap of that many seconds, and `flush` a flush. */
export function diarize(pieces: (Float32Array | number | 'flush')[], options, format = {}) {
  const diarizer = createDiarizer(options, { sample_rate: RATE, ...format });
  const events = pieces.flatMap((piece) => give(diarizer, piece));
  events.push(...diarizer.end(), ...drain(diarizer));
  return { events, result: diarizer.result(), phase: diarizer.phase };
}

export function rangesOf(events) {
  return events.filter(({ type }) => type === 'segments');
}

export function phasesOf(events) {
  return events.filter(({ type }) => type === 'phase').map(({ phase }) => phase);
}

/** What a client holds after following the replace rule. */
export function replay(events) {
  const timeline = new Timeline();
  for (const { from, to, segments } of rangesOf(events)) timeline.replace(from, to, segments);
  return timeline.segments();
}

export function derOf(reference, hypothesis) {
  return ratesOf(scoreRecording(reference, hypothesis, { collar: 0.25 })).der;
}

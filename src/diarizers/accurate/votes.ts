import { temporary } from '../../kernels/runtime.js';
import type { Subsegment } from '../tuned/voice-activity.js';
import { LOCAL_SPEAKERS, type Segmentation } from './segmentation.js';

/**
 * How surely the segmentation hears each speaker in each subsegment, from 0 to 1, in a row for each subsegment. A local
 * speaker stands for whoever owns the speech that it covers in its window. `owners` holds indexes up to `speakers`.
 */
export function votesOf(
  segmentation: Segmentation,
  parts: readonly Subsegment[],
  owners: readonly number[],
  speakers: number,
): Float32Array {
  const votes = temporary(parts.length * speakers);
  if (parts.length === 0) return votes;
  const trusts = temporary(parts.length);
  const shares = temporary(speakers);
  let first = 0;
  for (const window of segmentation.during({ start: parts[0].start, end: parts[parts.length - 1].end })) {
    while (parts[first].end <= window.start) first++;
    let end = first;
    for (; end < parts.length && parts[end].start < window.end; end++) trusts[end] += window.trustAt(parts[end].start);
    for (let local = 0; local < LOCAL_SPEAKERS; local++) {
      const talking = parts.slice(first, end).map((part) => window.meanOver(part, local));
      let total = 1e-2;
      shares.fill(0);
      for (const [offset, probability] of talking.entries()) {
        const weight = probability * parts[first + offset].weight;
        shares[owners[first + offset]] += weight;
        total += weight;
      }
      for (const [offset, probability] of talking.entries()) {
        const vote = (probability * window.trustAt(parts[first + offset].start)) / total;
        for (let speaker = 0; speaker < speakers; speaker++)
          votes[(first + offset) * speakers + speaker] += vote * shares[speaker];
      }
    }
  }
  for (let at = 0; at < votes.length; at++) votes[at] /= trusts[Math.floor(at / speakers)] || 1;
  return votes;
}

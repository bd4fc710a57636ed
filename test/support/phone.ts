import { vi } from 'vitest';
import { samplePcm } from './service.js';

/** The sample as 8 kHz μ-law, by the continuous law, which is close enough for speech. */
export function speech(fromSeconds, seconds) {
  const pcm = samplePcm();
  return Buffer.from(
    Array.from({ length: 8000 * seconds }, (_, i) => {
      const at = 4 * (8000 * fromSeconds + i);
      const value = (pcm.readInt16LE(at) + pcm.readInt16LE(at + 2)) / 65536;
      return ~((value < 0 ? 128 : 0) | Math.round((127 * Math.log1p(255 * Math.abs(value))) / Math.log(256)));
    }),
  );
}

/** The session of the call whose id is CA1. */
export async function sessionOf(call, isReady = ({ finished_at }) => finished_at) {
  const find = async () => (await call('GET /sessions?external_id=CA1')).body.sessions.find(isReady);
  return (await call(`GET /sessions/${(await vi.waitUntil(find, 30_000)).id}`)).body;
}

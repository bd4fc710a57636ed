import { hasCode } from './messages.js';
import { serviceUrl } from './service.js';

const PAUSE_MILLISECONDS = 1000;
/** If a request fails this often while the service answers others, the fault is in the request. */
const TRIES_WHILE_SERVING = 3;

export function isServing(): Promise<boolean> {
  return fetch(`${serviceUrl}healthz`, { cache: 'no-store' }).then(
    ({ ok }) => ok,
    () => false,
  );
}

/** Repeats a request for as long as the network or the service is away. It must be one that is safe to repeat. */
export async function patiently<T>(
  request: () => Promise<T>,
  signal: AbortSignal | undefined,
  onAway: (isAway: boolean) => void,
): Promise<T> {
  for (let failures = 0; ; ) {
    signal?.throwIfAborted();
    try {
      const answer = await request();
      onAway(false);
      return answer;
    } catch (error) {
      const isCutOff = hasCode(error, 'connection_failed', 'http_error');
      const isPassing = isCutOff || hasCode(error, 'shutting_down', 'store_unavailable');
      failures = isCutOff && (await isServing()) ? failures + 1 : 0;
      const goesOn = isPassing && failures < TRIES_WHILE_SERVING;
      onAway(goesOn);
      if (!goesOn) throw error;
      await pause(PAUSE_MILLISECONDS);
    }
  }
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A controller that also aborts with `leader`. On Node 20, `AbortSignal.any` would leave a trace in it for good. */
export function following(leader: AbortSignal): AbortController {
  const follower = new AbortController();
  const abort = () => follower.abort();
  leader.addEventListener('abort', abort);
  follower.signal.addEventListener('abort', () => leader.removeEventListener('abort', abort));
  if (leader.aborted) abort();
  return follower;
}

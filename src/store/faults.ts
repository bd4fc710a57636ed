import { WhospokeError } from '../errors.js';

/** The database or the place for audio cannot be used now. A write that meets this may or may not have happened. */
export class StoreUnavailable extends Error {
  override readonly name = 'StoreUnavailable';

  /** Takes only the words of the cause, since a driver's error can hold its client, and that a password. */
  constructor(what: string, cause: unknown) {
    while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
    const { message, code } = Object(cause);
    // A name with several addresses fails with a code and no message.
    super(`${what}: ${message || code}`);
  }
}

/** What a client is told of `StoreUnavailable`. */
export const storeUnavailable = new WhospokeError(
  'store_unavailable',
  "The server's database or audio storage cannot be used now. Try again shortly.",
  5,
);

/** What a socket's client is told of an error. Nothing, if the fault is our own. */
export function refusalOf(error: unknown): WhospokeError | undefined {
  if (error instanceof StoreUnavailable) return storeUnavailable;
  return error instanceof WhospokeError ? error : undefined;
}

/** For `catch`, where a full disk is no reason to stop. */
export function unlessDiskFull(error: unknown): void {
  if (!isDiskFull(error)) throw error;
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', '53100'].includes(Object(error).code);
}

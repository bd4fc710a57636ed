import type { ServerMessage } from '../protocol/messages.js';
import { routeUrl } from './address.js';
import { type Credentials, connectionError, hangUp, listen, socketOpener, socketServerUrl } from './socket.js';

/**
 * Follows a session that someone else streams: its speakers and timeline so far, then the server's messages up to the
 * final result. Throws a `WhospokeError` if the session or the connection fails. Leaving the loop closes the socket.
 */
export async function* watch(
  url: string | URL,
  session: string,
  { key, token, signal }: Credentials & { signal?: AbortSignal } = {},
): AsyncGenerator<ServerMessage, void> {
  const address = routeUrl(socketServerUrl(url), ['sessions', session, 'events'], { token });
  const open = await socketOpener(key);
  signal?.throwIfAborted();
  const socket = open(address);
  let wasOpen = false;
  socket.onopen = () => (wasOpen = true);
  const unread: (ServerMessage | Error)[] = [];
  let wake = () => {};
  const onAbort = () => wake();
  function add(item: ServerMessage | Error): void {
    unread.push(item);
    wake();
  }
  listen(socket, { onMessage: add, onFailure: add, onClose: (cause) => add(connectionError(socket, cause, wasOpen)) });
  signal?.addEventListener('abort', onAbort);
  try {
    for (;;) {
      signal?.throwIfAborted();
      const item = unread.shift();
      if (item instanceof Error) throw item;
      if (item) yield item;
      else await new Promise<void>((resolve) => (wake = resolve));
      if (item?.type === 'result' && item.final) return;
    }
  } finally {
    signal?.removeEventListener('abort', onAbort);
    hangUp(socket);
  }
}

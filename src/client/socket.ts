import { WhospokeError } from '../errors.js';
import type { ServerMessage } from '../protocol/messages.js';
import { bearerHeaders, serverUrl } from './address.js';

/** For a server that has keys. */
export interface Credentials {
  /** An API key. Not in a browser. */
  key?: string;
  /** What `POST /tokens` gives. */
  token?: string;
}

export interface SocketListener {
  onMessage(message: ServerMessage): void;
  /** The server's fatal error, or one for a message that is not ours. */
  onFailure(error: WhospokeError): void;
  onClose(cause: string): void;
}

/** The server's address, which may be given as that of its `/stream`. */
export function socketServerUrl(given: string | URL): URL {
  const url = serverUrl(given, 'ws');
  url.pathname = url.pathname.replace(/\/stream\/?$/, '');
  return url;
}

/** Gives a function that opens a WebSocket with that key, on this platform. */
export async function socketOpener(key: string | undefined): Promise<(url: URL) => WebSocket> {
  if (key && 'document' in globalThis) {
    throw new WhospokeError('invalid_option', 'A browser cannot send a key on a WebSocket. Give it a token.');
  }
  const extra = key ? { headers: bearerHeaders(key) } : undefined;
  // Node 20 has no WebSocket of its own, and only ws can send a key. For a browser, bundlers replace ws with a stub.
  const Socket = (key ? undefined : globalThis.WebSocket) ?? (await import('ws')).default;
  return (url) => new Socket(url.href, extra as never) as WebSocket;
}

export function listen(socket: WebSocket, listener: SocketListener): void {
  let cause = '';
  // Browsers hide the cause; Node gives one.
  socket.onerror = (event) => (cause = (event as ErrorEvent).message);
  socket.onclose = ({ code }) => listener.onClose(cause || `close code ${code}`);
  socket.onmessage = ({ data }) => {
    const message = parseMessage(data);
    if (!message) {
      const text = 'The server sent something that is not a whospoke message.';
      listener.onFailure(new WhospokeError('connection_failed', text));
    } else if (message.type === 'error' && message.fatal) {
      listener.onFailure(new WhospokeError(message.code, message.message, message.retry_after));
    } else {
      listener.onMessage(message);
    }
  };
}

/** `onerror` stays, since ws reports a handshake that is given up as an error, and throws one that nobody hears. */
export function hangUp(socket: WebSocket): void {
  socket.onmessage = null;
  socket.onclose = null;
  socket.close(1000);
}

export function connectionError({ url }: WebSocket, cause: string, wasOpen: boolean): WhospokeError {
  const { origin } = new URL(url);
  return wasOpen
    ? new WhospokeError('connection_lost', `The connection to ${origin} was lost (${cause}).`)
    : new WhospokeError('connection_failed', `Cannot connect to ${origin} (${cause}). Is whospoke serving there?`);
}

function parseMessage(text: string): ServerMessage | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

import type { StreamQuery } from '../protocol/messages.js';
import { routeUrl } from './address.js';
import { LiveStream } from './live-stream.js';
import { type Credentials, socketOpener, socketServerUrl } from './socket.js';

/**
 * Opens a session. `url` is the server's address, as http, https, ws or wss, with or without `/stream`. Rejects with a
 * `WhospokeError` if the server cannot be reached or refuses.
 */
export async function connect(
  url: string | URL,
  options: Omit<StreamQuery, 'resume'> = {},
  { key, token }: Credentials = {},
): Promise<LiveStream> {
  const address = routeUrl(socketServerUrl(url), ['stream'], { ...options, token });
  const open = await socketOpener(key);
  // The secret goes alone, since the token may have expired.
  return LiveStream.open((resume) => open(resume ? new URL(`?${new URLSearchParams({ resume })}`, address) : address));
}

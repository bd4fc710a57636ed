import { WhospokeError } from '../errors.js';

/** The server's address, however its scheme was given, in the scheme that is wanted. TLS carries over. */
export function serverUrl(given: string | URL, scheme: 'http' | 'ws'): URL {
  const text = String(given);
  if (!/^(http|ws)s?:\/\//i.test(text) || !URL.canParse(text)) {
    const message = `The server's URL must be like ${scheme}://127.0.0.1:8080, not "${text}".`;
    throw new WhospokeError('invalid_option', message);
  }
  const url = new URL(text.replace(/^(http|ws)/i, scheme));
  url.hash = '';
  return url;
}

/** A route under the server's own path, which a proxy may give it. */
export function routeUrl(server: URL, path: string[], query: object = {}): URL {
  const url = new URL(server);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${path.map(pathPart).join('/')}`;
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  return url;
}

export function bearerHeaders(key: string | undefined): Record<string, string> {
  // fetch would refuse it with a message that quotes the key.
  if (key && !/^[\x21-\x7e]+$/.test(key)) {
    throw new WhospokeError('unauthorized', 'An API key is ASCII letters, digits and punctuation, with no spaces.');
  }
  return key ? { authorization: `Bearer ${key}` } : {};
}

function pathPart(name: string): string {
  // However they are escaped, these would lead to another route.
  if (/^\.{0,2}$/.test(name)) throw new WhospokeError('invalid_option', `"${name}" cannot be a name or an id.`);
  return encodeURIComponent(name);
}

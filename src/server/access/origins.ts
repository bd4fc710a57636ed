import { BlockList, isIP } from 'node:net';

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host.toLowerCase() === 'localhost' : loopback.check(host, family === 4 ? 'ipv4' : 'ipv6');
}

/** Origins as browsers send them; undefined for an entry that is not one. */
export function listedOrigins(entries: string[]): (string | undefined)[] {
  return entries.map((entry) => {
    if (entry === '*') return entry;
    const url = parseUrl(entry);
    return url?.host ? `${url.protocol}//${url.host}` : undefined;
  });
}

/** Browsers let any page open a WebSocket or post a form to any address, so the server must keep foreign pages out. */
export function isAllowedOrigin(origin: string, host: string | undefined, listed: (string | undefined)[]): boolean {
  if (listed.includes('*') || listed.includes(origin)) return true;
  // Our own pages, and libraries that send the server's address as their origin.
  return host !== undefined && parseUrl(origin)?.host === host.toLowerCase();
}

/**
 * The owner of a public name can point it at this machine (DNS rebinding), and their page is then our own in a
 * browser's eyes. An IP address or a name without a dot cannot be borrowed so.
 */
export function isAllowedHost(host: string, listed: (string | undefined)[]): boolean {
  const name = parseUrl(`http://${host}`)?.hostname;
  if (name === undefined) return false;
  if (isIP(name) > 0 || !name.includes('.') || name.endsWith('.localhost')) return true;
  return listed.some((origin = '') => origin === '*' || parseUrl(origin)?.hostname === name);
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

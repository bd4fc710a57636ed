import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { RequestFilteringHttpAgent } from 'request-filtering-agent';
import { WhospokeError } from '../errors.js';

/** Whether an IP address is public or among `allowed`, by the rules of the agent that delivers. Connects to nothing. */
export function isAllowedAddress(address: string, allowed: string[]): boolean {
  let passed = false;
  // The agent calls its filter only for an address that its own rules let through, and stops when the filter refuses.
  const filter = () => {
    passed = true;
    return false;
  };
  const agent = new RequestFilteringHttpAgent({ allowIPAddressList: allowed, filter });
  if (isIP(address)) agent.createConnection({ host: address, port: 0 }, () => {});
  return passed;
}

/** Whether the agent would connect to a URL's host. A name that does not resolve yet may do so by then. */
export async function isAllowedTarget(url: string | URL, allowed: string[]): Promise<boolean> {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
  const found = await lookup(host, { all: true }).catch(() => []);
  return found.every(({ address }) => isAllowedAddress(address, allowed));
}

/** Tells the user now of what delivery would refuse. */
export async function assertAllowedTarget(url: string, allowed: string[]): Promise<void> {
  if (await isAllowedTarget(url, allowed)) return;
  const message = `Option webhook_url leads to a private address, which WHOSPOKE_WEBHOOK_ALLOWED_ADDRESSES does not list.`;
  throw new WhospokeError('invalid_option', message);
}

import { createHash } from 'node:crypto';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { HubModel } from './catalogue.js';
import type { HubSettings } from './hub.js';

const DEFAULT_TIMEOUT_SECONDS = 30;
/** The HTTP client gives up by itself after this long. */
const MAX_TIMEOUT_SECONDS = 300;
const PASSING_REFUSALS = [408, 429];

/** A failure that the next try would meet too. */
export class LastingFault extends Error {}

/**
 * A model's checked bytes. They are gathered in memory, so a download that is killed leaves nothing on disk.
 * An error's message is a clause that gives the cause.
 */
export async function download(
  address: string,
  model: HubModel,
  { env, onProgress, signal }: HubSettings,
): Promise<Uint8Array> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new LastingFault('HF_ENDPOINT is not an http or https address without a user name or password');
  const seconds = Number(env.HF_HUB_DOWNLOAD_TIMEOUT);
  const timeout = seconds > 0 ? Math.min(seconds, MAX_TIMEOUT_SECONDS) : DEFAULT_TIMEOUT_SECONDS;
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`nothing arrived for ${timeout} s`)), timeout * 1000);
  try {
    onProgress?.(0, `Downloading ${model.name}`);
    const bytes = await receive(
      url,
      model.bytes,
      env,
      AbortSignal.any([stalled.signal, ...(signal ? [signal] : [])]),
      (share) => {
        timer.refresh();
        onProgress?.(share, `Downloading ${model.name}`);
      },
    );
    if (createHash('sha256').update(bytes).digest('hex') !== model.sha256) throw new Error('its SHA-256 is wrong');
    return bytes;
  } catch (error) {
    let cause = error as NodeJS.ErrnoException;
    while (cause.cause instanceof Error) cause = cause.cause;
    const Fault = cause instanceof LastingFault ? LastingFault : Error;
    throw new Fault(`its download from ${url.origin} failed (${cause.message || cause.code})`);
  } finally {
    clearTimeout(timer);
  }
}

async function receive(
  url: URL,
  size: number,
  env: HubSettings['env'],
  signal: AbortSignal,
  onData: (share: number) => void,
): Promise<Uint8Array> {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyAddress(env.http_proxy || env.HTTP_PROXY),
    httpsProxy: proxyAddress(env.https_proxy || env.HTTPS_PROXY),
    noProxy: env.no_proxy || env.NO_PROXY || '',
  });
  try {
    const response = await fetch(url, { dispatcher, signal });
    const { ok, status } = response;
    const Fault = status < 500 && !PASSING_REFUSALS.includes(status) ? LastingFault : Error;
    if (!ok) throw new Fault(`the answer had the status ${status}`);
    const bytes = new Uint8Array(size);
    let received = 0;
    for await (const chunk of response.body ?? []) {
      if (received + chunk.length > size) throw new Error(`more than its ${size} bytes arrived`);
      bytes.set(chunk, received);
      received += chunk.length;
      onData(received / size);
    }
    if (received < size) throw new Error(`only ${received} of its ${size} bytes arrived`);
    return bytes;
  } finally {
    await dispatcher.destroy();
  }
}

/** As curl does, this takes a proxy without a scheme to speak HTTP. */
function proxyAddress(value = ''): string {
  return value === '' || value.includes('://') ? value : `http://${value}`;
}

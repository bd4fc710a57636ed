import { createHash } from 'node:crypto';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { HubModel } from './catalogue.js';
import type { HubSettings } from './hub.js';

const DEFAULT_TIMEOUT_SECONDS = 30;

/**
 * A model's checked bytes. They are gathered in memory, so a download that is killed leaves nothing on disk.
 * An error's message is a clause that gives the cause.
 */
export async function download(address: string, model: HubModel, settings: HubSettings): Promise<Uint8Array> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Error('HF_ENDPOINT is not an http or https address without a user name or password');
  const seconds = Number(settings.env.HF_HUB_DOWNLOAD_TIMEOUT);
  const timeout = seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS;
  try {
    const bytes = await receive(url, model, settings, timeout * 1000);
    if (createHash('sha256').update(bytes).digest('hex') !== model.sha256) throw new Error('its SHA-256 is wrong');
    return bytes;
  } catch (error) {
    let cause = error as NodeJS.ErrnoException;
    while (cause.cause instanceof Error) cause = cause.cause;
    const isStall = /^UND_ERR_\w+_TIMEOUT$/.test(cause.code ?? '');
    const reason = isStall ? `nothing arrived for ${timeout} s` : cause.message || cause.code;
    throw new Error(`its download from ${url.origin} failed (${reason})`);
  }
}

async function receive(url: URL, model: HubModel, { env, onProgress }: HubSettings, timeout: number) {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyAddress(env.http_proxy || env.HTTP_PROXY),
    httpsProxy: proxyAddress(env.https_proxy || env.HTTPS_PROXY),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    connectTimeout: timeout,
    headersTimeout: timeout,
    bodyTimeout: timeout,
  });
  try {
    const response = await fetch(url, { dispatcher });
    if (!response.ok) throw new Error(`the answer had the status ${response.status}`);
    const bytes = new Uint8Array(model.bytes);
    let received = 0;
    for await (const chunk of response.body ?? []) {
      if (received + chunk.length > model.bytes) throw new Error(`more than its ${model.bytes} bytes arrived`);
      bytes.set(chunk, received);
      received += chunk.length;
      onProgress?.(received / model.bytes, `Downloading ${model.name}`);
    }
    if (received < model.bytes) throw new Error(`only ${received} of its ${model.bytes} bytes arrived`);
    return bytes;
  } finally {
    await dispatcher.destroy();
  }
}

/** As curl does, this takes a proxy without a scheme to speak HTTP. */
function proxyAddress(value = ''): string {
  return value === '' || value.includes('://') ? value : `http://${value}`;
}

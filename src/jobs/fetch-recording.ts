import { get as httpGet, type IncomingMessage } from 'node:http';
import { get as httpsGet } from 'node:https';
import { useAgent } from 'request-filtering-agent';
import { peek } from '../audio/not-a-recording.js';
import { WhospokeError } from '../errors.js';
import { LONGEST_UPLOAD_HOURS } from '../store/audio-store.js';
import { version } from '../version.js';
import { following } from './following.js';
import { isAllowedTarget } from './webhook-targets.js';

// An address may hold secrets, and a server or a library may repeat them. So no error here quotes either, and each
// names only the host.

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const PASSING_STATUSES = [408, 425, 429];
const PASSING_CODES = /^E(CONN|HOST|NET|ADDR|PIPE|TIMEDOUT|AI_AGAIN|MFILE|NFILE)/;
const LONGEST_RETRY_AFTER_SECONDS = 3600;

export const PRIVATE_ADDRESS = 'a private address, which WHOSPOKE_URL_ALLOWED_ADDRESSES does not list';

export interface DownloadLimits {
  /** Private addresses and ranges that may be reached. */
  allowedAddresses: string[];
  /** For all of a job's files together. */
  maxBytes: number;
  idleSeconds: number;
}

interface Fetching extends DownloadLimits {
  /** What the job's earlier files have used of `maxBytes`. */
  usedBytes: number;
  signal: AbortSignal;
}

/** Streams a recording to `save`, and returns its size. Of its own errors, only `url_unavailable` may pass. */
export async function fetchRecording(
  address: string,
  { allowedAddresses, maxBytes, usedBytes, idleSeconds, signal }: Fetching,
  save: (bytes: AsyncIterable<Buffer>) => Promise<void>,
): Promise<number> {
  let url = new URL(address);
  const stop = following(signal);
  const idle = setTimeout(
    () => stop.abort(unavailable(`${url.host} sent nothing for ${idleSeconds} s.`)),
    1000 * idleSeconds,
  );
  const deadline = setTimeout(
    () => stop.abort(failed(`It took longer than ${LONGEST_UPLOAD_HOURS} hours.`)),
    3_600_000 * LONGEST_UPLOAD_HOURS,
  );
  const blameTheSource = (error: unknown): never => {
    throw stop.signal.aborted ? stop.signal.reason : connectionFault(url, error);
  };
  function assertFits(bytes: number): void {
    if (usedBytes + bytes > maxBytes)
      throw new WhospokeError('too_large', `The download is larger than the limit of ${maxBytes} bytes.`);
  }
  let size = 0;
  async function* counted(response: IncomingMessage): AsyncGenerator<Buffer> {
    const pieces: AsyncIterator<Buffer> = response[Symbol.asyncIterator]();
    for (;;) {
      const { done, value } = await pieces.next().catch(blameTheSource);
      // An answer that states no length seems to end well when we cut it off.
      stop.signal.throwIfAborted();
      if (done) return;
      size += value.length;
      assertFits(size);
      idle.refresh();
      yield value;
    }
  }
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!(await isAllowedTarget(url, allowedAddresses))) throw failed(`It leads to ${url.host}, ${PRIVATE_ADDRESS}.`);
      const response = await get(url, allowedAddresses, stop.signal).catch(blameTheSource);
      idle.refresh();
      const { statusCode = 0, headers } = response;
      if (REDIRECTS.includes(statusCode) && headers.location) {
        response.destroy();
        url = redirected(url, headers.location);
        continue;
      }
      assertHoldsFile(url, response);
      assertFits(Number(headers['content-length']));
      const { what, bytes } = await peek(counted(response));
      if (what) {
        const message = `What ${url.host} gave is ${what}, not a recording. The url must lead to the file itself.`;
        throw new WhospokeError('invalid_audio', message);
      }
      await save(bytes);
      return size;
    }
    throw failed(`It redirects more than ${MAX_REDIRECTS} times.`);
  } finally {
    clearTimeout(idle);
    clearTimeout(deadline);
    stop.abort();
  }
}

/** The agent checks the very address that it connects to. A user and password in the URL go as basic authentication. */
function get(url: URL, allowIPAddressList: string[], signal: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const agent = useAgent(url.href, { allowIPAddressList });
    const headers = { 'user-agent': `whospoke/${version}`, accept: '*/*', 'accept-encoding': 'identity' };
    (url.protocol === 'https:' ? httpsGet : httpGet)(url, { agent, headers, signal }, resolve).on('error', reject);
  });
}

/** A password goes along only within one origin. */
function redirected(from: URL, location: string): URL {
  // Node reads a header as Latin-1, and servers write this one as UTF-8.
  const target = Buffer.from(location, 'latin1').toString();
  const to = URL.canParse(target, from.href) ? new URL(target, from) : undefined;
  if (!to || !/^https?:$/.test(to.protocol))
    throw failed(`${from.host} redirects to what is not an http or https URL.`);
  if (to.origin === from.origin && !to.username)
    Object.assign(to, { username: from.username, password: from.password });
  return to;
}

function assertHoldsFile({ host }: URL, { statusCode = 0, headers }: IncomingMessage): void {
  const answered = `${host} answered ${statusCode}.`;
  if (statusCode >= 500 || PASSING_STATUSES.includes(statusCode)) {
    throw unavailable(answered, Math.min(Number(headers['retry-after']), LONGEST_RETRY_AFTER_SECONDS) || undefined);
  }
  if ([400, 401, 403].includes(statusCode))
    throw failed(`${answered} Its signature or password may be wrong or expired.`);
  if (statusCode !== 200) throw failed(answered);
  if (/^(x-)?(gzip|deflate|compress|br|zstd)\b/i.test(headers['content-encoding'] ?? ''))
    throw failed(`${host} sends the file only with a Content-Encoding. Store it as it is.`);
}

function connectionFault({ host }: URL, error: unknown): WhospokeError {
  if (error instanceof URIError) return failed('A % in its user or password must be written as %25.');
  const { code = 'refused' } = error as NodeJS.ErrnoException;
  const cause = `The connection to ${host} failed (${code}).`;
  return PASSING_CODES.test(code) ? unavailable(cause) : failed(cause);
}

function failed(cause: string): WhospokeError {
  return new WhospokeError('url_failed', `The url cannot be downloaded. ${cause}`);
}

function unavailable(cause: string, retryAfter?: number): WhospokeError {
  return new WhospokeError('url_unavailable', `The url could not be downloaded. ${cause}`, retryAfter);
}

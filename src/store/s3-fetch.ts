import pRetry from 'p-retry';

/** S3 answers a few requests with 500 or 503 in normal service, and expects them again. */
const RETRIES = { retries: 3, minTimeout: 200 };
/** `fetch` does not tell how far a body has been sent, so a request gets the time that it would need at this rate. */
const SLOWEST_BYTES_PER_SECOND = 100_000;

/**
 * A `fetch` for S3 that tries again after a passing fault, and gives up on an answer that stands still for
 * `silenceSeconds`. It lets a 404 through only if S3 itself says what is missing, since a gateway can send one too.
 */
export function s3Fetch(silenceSeconds: number): typeof fetch {
  return (url, init) =>
    pRetry(async () => {
      const response = await fetchUnlessSilent(url, init, silenceSeconds);
      const { status } = response;
      if (status < 500 && status !== 404) return response;
      const text = await response.text();
      if (status === 404 && /<Code>NoSuch(Key|Bucket|Upload)<\/Code>/.test(text)) return new Response(text, response);
      throw new Error(`It answered ${status}. ${text.slice(0, 300)}`);
    }, RETRIES);
}

async function fetchUnlessSilent(url: string | URL | Request, init: RequestInit | undefined, seconds: number) {
  const stop = new AbortController();
  const stopIn = (seconds: number) =>
    setTimeout(() => stop.abort(new Error(`It was silent for ${Math.round(seconds)} s.`)), 1000 * seconds).unref();
  const sending = stopIn(seconds + (Object(init?.body).length ?? 0) / SLOWEST_BYTES_PER_SECOND);
  const response = await fetch(url, { ...init, signal: stop.signal }).finally(() => clearTimeout(sending));
  if (!response.body) return response;
  const receiving = stopIn(seconds);
  const watched = new TransformStream({
    transform(bytes, output) {
      receiving.refresh();
      output.enqueue(bytes);
    },
    flush: () => clearTimeout(receiving),
  });
  return new Response(response.body.pipeThrough(watched, { signal: stop.signal }), response);
}

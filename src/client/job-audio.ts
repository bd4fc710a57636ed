import type { Call, Upload } from './http.js';

type Address = string | URL;

/** A recording to upload, or the address for the server to download it from. A list has a file for each participant. */
export type JobAudio = Upload | readonly Upload[] | { url: Address | readonly Address[] };

/** An address goes in the body, since proxies log queries. */
export function jobCall(audio: JobAudio, options: object): Call {
  const { url } = Object(audio);
  // A Response has a `url` too, and is not what was meant.
  if (url && !(audio instanceof Response)) return { json: { ...options, url } };
  return { query: options, file: audio as Call['file'] };
}

import { type ErrorCode, WhospokeError } from '../errors.js';
import { bearerHeaders, routeUrl, serverUrl } from './address.js';
import { kindOf } from './samples.js';

/** A `File` also gives its name. In Node, `openAsBlob` sends a file without holding it in memory. */
export type Upload = Blob | ArrayBuffer | ArrayBufferView;

export interface Call {
  query?: object;
  file?: Upload | readonly Upload[];
  /** A body to send as JSON. */
  json?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Requests to one server. Every failure but an abort is a `WhospokeError`. */
export class Http {
  readonly #server: URL;
  readonly #headers: Record<string, string>;

  constructor(url: string | URL, key: string | undefined) {
    const { origin, pathname } = serverUrl(url, 'http');
    this.#server = new URL(origin + pathname);
    this.#headers = bearerHeaders(key);
  }

  async json<T>(method: string, path: string[], call?: Call): Promise<T> {
    return (await this.tagged<T>(method, path, call)).value;
  }

  /** As `json`, with the answer's ETag. */
  async tagged<T>(method: string, path: string[], call?: Call): Promise<{ value: T; etag: string }> {
    const { body, headers } = await this.#exchange(method, path, call);
    const text = await body.text();
    try {
      return { value: JSON.parse(text), etag: headers.get('etag') ?? '' };
    } catch {
      throw new WhospokeError('connection_failed', `What answers at ${this.#server} is not whospoke.`);
    }
  }

  async text(method: string, path: string[], call?: Call): Promise<string> {
    const body = await this.send(method, path, call);
    // The byte order mark of a CSV is there for Excel.
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await body.arrayBuffer());
  }

  async send(method: string, path: string[], call?: Call): Promise<Blob> {
    return (await this.#exchange(method, path, call)).body;
  }

  async #exchange(method: string, path: string[], call: Call = {}): Promise<{ body: Blob; headers: Headers }> {
    const { query, headers, signal } = call;
    const url = routeUrl(this.#server, path, query);
    const upload = 'file' in call ? uploadOf(call.file) : jsonOf(call.json);
    let response: Response;
    try {
      response = await fetch(url, {
        method,
        signal,
        ...upload,
        headers: { ...this.#headers, ...headers, ...upload.headers },
      });
      if (response.ok) return { body: await response.blob(), headers: response.headers };
    } catch (error) {
      signal?.throwIfAborted();
      // Browsers hide the cause; Node gives one.
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new WhospokeError(
        'connection_failed',
        `Cannot reach ${url.origin} (${message}). Is whospoke serving there?`,
      );
    }
    const problem: { code?: ErrorCode; detail?: string } | null = await response.json().catch(() => null);
    throw new WhospokeError(
      problem?.code ?? 'http_error',
      problem?.detail ?? `${url.origin} answered with HTTP status ${response.status}.`,
      Number(response.headers.get('retry-after')) || undefined,
    );
  }
}

function jsonOf(value: object | undefined): RequestInit {
  return value ? { body: JSON.stringify(value), headers: { 'content-type': 'application/json' } } : {};
}

function uploadOf(file: Call['file']): RequestInit & { duplex?: 'half' } {
  const body = Array.isArray(file) ? formOf(file) : bodyOf(file as Upload);
  // If it might have to send the body again, Node's fetch keeps all of it in memory. These two say that it will not.
  const once = { redirect: 'error', window: null } as const;
  if (!([file].flat().some((one) => one instanceof Blob) && 'process' in globalThis) || 'document' in globalThis)
    return { ...once, body };
  // Node gives the size of a file's Blob modulo 4 GiB, so it goes as a stream, which declares no length.
  const encoded = new Response(body);
  const headers = { 'content-type': encoded.headers.get('content-type') ?? '' };
  return { ...once, body: encoded.body, headers, duplex: 'half' };
}

/** A form would give a nameless file the name "blob", so that goes as the whole body. */
function bodyOf(file: Upload): FormData | Blob {
  return file instanceof File ? formOf([file]) : blobOf(file);
}

function formOf(files: readonly Upload[]): FormData {
  const form = new FormData();
  for (const [index, file] of files.entries()) {
    if (file instanceof File) form.append('file', file);
    else form.append('file', blobOf(file), `participant ${index + 1}`);
  }
  return form;
}

function blobOf(file: Upload): Blob {
  // A Blob would take anything else too, as the text that it prints as.
  if (!ArrayBuffer.isView(file) && !/^(Blob|File|ArrayBuffer)$/.test(kindOf(file))) {
    throw new TypeError(
      `A file must be a Blob, a File, an ArrayBuffer or a typed array, not ${kindOf(file)}. ` +
        'For a path, pass "await openAsBlob(path)", from node:fs.',
    );
  }
  return new Blob([file as BlobPart], { type: 'application/octet-stream' });
}

import { type ErrorCode, WhospokeError } from '../errors.js';
import { bearerHeaders, routeUrl, serverUrl } from './address.js';
import { kindOf } from './samples.js';

/** A `File` also gives its name. In Node, `openAsBlob` sends a file without holding it in memory. */
export type Upload = Blob | ArrayBuffer | ArrayBufferView;

interface Call {
  query?: object;
  file?: Upload;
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
    const text = await this.text(method, path, call);
    try {
      return JSON.parse(text);
    } catch {
      throw new WhospokeError('connection_failed', `What answers at ${this.#server} is not whospoke.`);
    }
  }

  async text(method: string, path: string[], call?: Call): Promise<string> {
    const body = await this.send(method, path, call);
    // The byte order mark of a CSV is there for Excel.
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await body.arrayBuffer());
  }

  async send(method: string, path: string[], call: Call = {}): Promise<Blob> {
    const { query, headers, signal } = call;
    const url = routeUrl(this.#server, path, query);
    const upload = 'file' in call ? uploadOf(call.file) : {};
    let response: Response;
    try {
      response = await fetch(url, {
        method,
        signal,
        ...upload,
        headers: { ...this.#headers, ...headers, ...upload.headers },
      });
      if (response.ok) return await response.blob();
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

function uploadOf(file: Upload | undefined): RequestInit & { duplex?: 'half' } {
  const body = bodyOf(file);
  // If it might have to send the body again, Node's fetch keeps all of it in memory. These two say that it will not.
  const once = { redirect: 'error', window: null } as const;
  if (!(file instanceof Blob && 'process' in globalThis) || 'document' in globalThis) return { ...once, body };
  // Node gives the size of a file's Blob modulo 4 GiB, so it goes as a stream, which declares no length.
  const encoded = new Response(body);
  const headers = { 'content-type': encoded.headers.get('content-type') ?? '' };
  return { ...once, body: encoded.body, headers, duplex: 'half' };
}

/** A form would give a nameless file the name "blob", so that goes as the whole body. */
function bodyOf(file: Upload | undefined): FormData | Blob {
  // A Blob would take anything else too, as the text that it prints as.
  if (!ArrayBuffer.isView(file) && !/^(Blob|File|ArrayBuffer)$/.test(kindOf(file))) {
    throw new TypeError(
      `A file must be a Blob, a File, an ArrayBuffer or a typed array, not ${kindOf(file)}. ` +
        'For a path, pass "await openAsBlob(path)", from node:fs.',
    );
  }
  if (!(file instanceof File)) return new Blob([file as BlobPart], { type: 'application/octet-stream' });
  const form = new FormData();
  form.set('file', file);
  return form;
}

import { randomUUID } from 'node:crypto';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pRetry from 'p-retry';
import { S3mini, type UploadPart } from 's3mini';
import { WhospokeError } from '../errors.js';
import { type AudioStore, isAudioId, LONGEST_UPLOAD_HOURS } from './audio-store.js';
import { StoreUnavailable } from './faults.js';

/** S3's limits for an upload in parts. */
const MIN_PART_BYTES = 5 << 20;
const MAX_PARTS = 10_000;
/** S3 answers a few requests with 500 or 503 in normal service, and expects them again. */
const RETRIES = { retries: 3, minTimeout: 200 };

export interface BucketSettings {
  /** The bucket's address, as in `https://BUCKET.s3.REGION.amazonaws.com` or `http://HOST/BUCKET`. */
  url: string;
  prefix: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  maxBytes: number;
  /** A local folder, where a recording lies while it is read. */
  scratch: string;
}

export class AudioBucket implements AudioStore {
  readonly #s3: S3mini;
  readonly #prefix: string;
  readonly #scratch: string;
  readonly #partBytes: number;

  constructor({ url, prefix, scratch, maxBytes, ...account }: BucketSettings) {
    this.#s3 = new S3mini({ endpoint: url, ...account, fetch: fetchWithRetries });
    this.#prefix = prefix;
    this.#scratch = scratch;
    this.#partBytes = Math.max(MIN_PART_BYTES, Math.ceil(maxBytes / MAX_PARTS));
  }

  // s3mini's own streaming upload leaves a failed part's rejection unhandled, and misses an error inside a 200.
  async put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const key = this.#prefix + id;
    const deadline = Date.now() + 3_600_000 * LONGEST_UPLOAD_HOURS;
    const parts: UploadPart[] = [];
    let uploadId: string | undefined;
    try {
      for await (const part of inParts(bytes, this.#partBytes)) {
        if (!uploadId && part.length < this.#partBytes) {
          await answered(this.#s3.putObject(key, part));
          continue;
        }
        if (!uploadId) {
          // Not every server tells an open upload's age, so an empty object stands for it until it is complete.
          await answered(this.#s3.putObject(key, ''));
          uploadId = await answered(this.#s3.getMultipartUploadId(key));
        }
        parts.push(await answered(this.#s3.uploadPart(key, uploadId, part, parts.length + 1)));
      }
      if (!uploadId) return;
      // An object may bear the time at which its upload began, and so be taken for abandoned.
      if (Date.now() > deadline) {
        throw new WhospokeError('invalid_request', `The upload took longer than ${LONGEST_UPLOAD_HOURS} hours.`);
      }
      const answer = await answered(this.#s3.completeMultipartUpload(key, uploadId, parts));
      if (!answer.etag) throw new StoreUnavailable('S3', { message: JSON.stringify(answer) });
    } catch (error) {
      // What cannot be cleared now is swept later.
      await Promise.allSettled([this.remove(id), uploadId && this.#s3.abortMultipartUpload(key, uploadId)]);
      throw error;
    }
  }

  async withFile<T>(id: string, use: (path: string) => Promise<T>, signal?: AbortSignal): Promise<T> {
    await mkdir(this.#scratch, { recursive: true, mode: 0o700 });
    const path = join(this.#scratch, randomUUID());
    const file = await open(path, 'wx', 0o600);
    try {
      // Linux can lend a file that has no name, which is gone with this process however that ends.
      const isNameless = process.platform === 'linux';
      if (isNameless) await rm(path);
      const response = await answered(this.#s3.getObjectResponse(this.#prefix + id));
      if (!response?.body) throw new WhospokeError('not_found', 'The file does not exist.');
      await writeFile(file, response.body as unknown as AsyncIterable<Uint8Array>, { signal });
      return await use(isNameless ? `/proc/${process.pid}/fd/${file.fd}` : path);
    } finally {
      await file.close();
      await rm(path, { force: true });
    }
  }

  async remove(id: string): Promise<void> {
    await answered(this.#s3.deleteObject(this.#prefix + id));
  }

  async list(): Promise<{ id: string; writtenAt: number }[]> {
    const objects = (await answered(this.#s3.listObjects('/', this.#prefix))) ?? [];
    return objects
      .map(({ Key, LastModified }) => ({ id: Key.slice(this.#prefix.length), writtenAt: LastModified.getTime() }))
      .filter(({ id }) => isAudioId(id));
  }

  /** One page of them at a time, which is a thousand. */
  async dropAbandonedParts(): Promise<void> {
    const answer = await answered(this.#s3.listMultipartUploads('/', '', 'GET', { prefix: this.#prefix }));
    const uploads: { Key: string; UploadId: string }[] = [
      Object(answer).ListMultipartUploadsResult?.Upload ?? [],
    ].flat();
    for (const { Key, UploadId } of uploads) {
      if (!isAudioId(Key.slice(this.#prefix.length)) || (await answered(this.#s3.objectExists(Key)))) continue;
      await answered(this.#s3.abortMultipartUpload(Key, UploadId));
    }
  }
}

function answered<T>(request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    throw new StoreUnavailable('S3', cause);
  });
}

function fetchWithRetries(...request: Parameters<typeof fetch>): Promise<Response> {
  return pRetry(async () => {
    const response = await fetch(...request);
    if (response.status < 500) return response;
    throw new Error(`It answered ${response.status}. ${(await response.text()).slice(0, 300)}`);
  }, RETRIES);
}

/** All but the last have exactly `size` bytes, as some servers demand. */
async function* inParts(bytes: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Buffer<ArrayBuffer>> {
  let [held, length]: [Uint8Array[], number] = [[], 0];
  for await (const piece of bytes) {
    held.push(piece);
    length += piece.length;
    for (; length >= size; length -= size) {
      const all = Buffer.concat(held);
      held = [all.subarray(size)];
      yield all.subarray(0, size);
    }
  }
  if (length > 0) yield Buffer.concat(held);
}

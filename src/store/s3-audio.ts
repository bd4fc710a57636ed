import { randomUUID } from 'node:crypto';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { S3mini, type UploadPart } from 's3mini';
import { AudioFolder, type AudioStore, isAudioId, noSuchAudio } from './audio-store.js';
import { StoreUnavailable } from './faults.js';
import { s3Fetch } from './s3-fetch.js';

/** S3's limits for an upload in parts. */
const MIN_PART_BYTES = 5 << 20;
const MAX_PARTS = 10_000;
const SILENCE_SECONDS = 10;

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

  constructor({ url, prefix, scratch, maxBytes, ...account }: BucketSettings, silenceSeconds = SILENCE_SECONDS) {
    this.#s3 = new S3mini({ endpoint: url, ...account, fetch: s3Fetch(silenceSeconds) });
    this.#prefix = prefix;
    this.#scratch = scratch;
    this.#partBytes = Math.max(MIN_PART_BYTES, Math.ceil(maxBytes / MAX_PARTS));
  }

  // s3mini's own streaming upload leaves a failed part's rejection unhandled, and misses an error inside a 200.
  async put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const key = this.#prefix + id;
    const parts: UploadPart[] = [];
    let uploadId: string | undefined;
    try {
      for await (const part of inParts(bytes, this.#partBytes)) {
        if (!uploadId && part.length < this.#partBytes) {
          await answered(this.#s3.putObject(key, part));
          continue;
        }
        uploadId ??= await answered(this.#s3.getMultipartUploadId(key));
        parts.push(await answered(this.#s3.uploadPart(key, uploadId, part, parts.length + 1)));
      }
      if (!uploadId) return;
      const answer = await answered(this.#s3.completeMultipartUpload(key, uploadId, parts));
      if (!answer.etag) throw new StoreUnavailable('S3', { message: JSON.stringify(answer) });
    } catch (error) {
      // What cannot be cleared now is swept later.
      if (uploadId) await this.#s3.abortMultipartUpload(key, uploadId).catch(() => {});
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
      if (!response?.body) throw noSuchAudio();
      await writeFile(file, received(response.body as unknown as AsyncIterable<Uint8Array>), { signal });
      return await use(isNameless ? `/proc/${process.pid}/fd/${file.fd}` : path);
    } finally {
      await file.close();
      await rm(path, { force: true });
    }
  }

  async remove(id: string): Promise<void> {
    const deleted = this.#s3.deleteObject(this.#prefix + id);
    // Not every server takes the deletion of nothing for a success.
    await answered(deleted.catch((error: { code?: string }) => error.code === 'NoSuchKey' || Promise.reject(error)));
  }

  async list(): Promise<{ id: string; writtenAt: number }[]> {
    const objects = (await answered(this.#s3.listObjects('/', this.#prefix))) ?? [];
    return objects
      .map(({ Key, LastModified }) => ({ id: Key.slice(this.#prefix.length), writtenAt: LastModified.getTime() }))
      .filter(({ id }) => isAudioId(id));
  }

  /** The bucket is left out: it fails for all nodes at once, and they can still take streams without it. */
  async check(): Promise<void> {
    await (await AudioFolder.open(this.#scratch)).check();
  }

  async dropParts(id: string): Promise<void> {
    const key = this.#prefix + id;
    const answer = await answered(this.#s3.listMultipartUploads('/', '', 'GET', { prefix: key }));
    const uploads: { Key: string; UploadId: string }[] = [
      Object(answer).ListMultipartUploadsResult?.Upload ?? [],
    ].flat();
    for (const { Key, UploadId } of uploads) {
      if (Key === key) await answered(this.#s3.abortMultipartUpload(key, UploadId));
    }
  }
}

function answered<T>(request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    throw new StoreUnavailable('S3', cause);
  });
}

/** Tells a download that broke off from a fault in writing it down. */
async function* received(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (cause) {
    throw new StoreUnavailable('S3', cause);
  }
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

import { Readable } from 'node:stream';
import { WhospokeError } from '../errors.js';
import { type AudioStore, isMissing, LONGEST_UPLOAD_HOURS } from './audio-store.js';
import { StoreUnavailable } from './faults.js';

/**
 * Our own recordings in a place that may hold anybody's files. A receipt is written before each recording and removed
 * after it, and only what has a receipt is listed. A recording without one is still lent and removed by its id.
 */
export class OwnAudio implements AudioStore {
  /** `confirmPlace` throws if the place is not the one that the recordings were put in, as when it is not mounted. */
  constructor(
    private readonly recordings: AudioStore,
    private readonly receipts: AudioStore,
    private readonly confirmPlace: () => Promise<void> = async () => {},
  ) {}

  async put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const deadline = Date.now() + 3_600_000 * LONGEST_UPLOAD_HOURS;
    await this.receipts.put(id, Readable.from([Buffer.from(id)]));
    try {
      await this.recordings.put(id, bytes);
      // Its receipt is by now old enough to be taken for abandoned.
      if (Date.now() > deadline) {
        throw new WhospokeError('invalid_request', `The upload took longer than ${LONGEST_UPLOAD_HOURS} hours.`);
      }
    } catch (error) {
      // What cannot be cleared now keeps its receipt, and is swept later.
      if (!(error instanceof StoreUnavailable)) await this.remove(id).catch(() => {});
      throw error;
    }
  }

  /** A recording is gone only if it is missing both before and after the place has proved to be the right one. */
  async withFile<T>(id: string, use: (path: string) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let wasFound = false;
    const useFound = (path: string) => {
      wasFound = true;
      return use(path);
    };
    try {
      return await this.recordings.withFile(id, useFound, signal);
    } catch (error) {
      if (wasFound || !isMissing(error)) throw error;
      await this.confirmPlace();
      return this.recordings.withFile(id, use, signal);
    }
  }

  async remove(id: string): Promise<void> {
    await this.recordings.remove(id);
    await this.receipts.remove(id);
  }

  /** Uploads that are under way are among them, and `writtenAt` is when each began. */
  list(): Promise<{ id: string; writtenAt: number }[]> {
    return this.receipts.list();
  }

  async check(): Promise<void> {
    await this.recordings.check();
    await this.receipts.check();
  }

  async dropParts(id: string): Promise<void> {
    await this.recordings.dropParts?.(id);
  }
}

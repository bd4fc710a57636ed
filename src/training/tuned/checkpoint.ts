import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { WhospokeError } from '../../errors.js';

const DIGEST_BYTES = 32;

/**
 * A file with the state of one network's training: the count of steps and the arrays, as 32-bit floats, after a digest
 * of both them and `run`. That text stands for the audio and settings, so a file of another run reads as a damaged one.
 */
export class Checkpoint {
  constructor(
    private readonly path: string,
    private readonly run: string,
  ) {}

  /** Replaces the file in one move, so that a kill leaves the earlier one whole. */
  save(done: number, state: Float32Array[]): void {
    const body = Buffer.concat([Float32Array.of(done), ...state].map(bytesOf));
    writeFileSync(`${this.path}.part`, Buffer.concat([this.#digest(body), body]), { flush: true });
    renameSync(`${this.path}.part`, this.path);
  }

  /** Fills `state` from the file, if there is one, and returns how many steps had been taken. */
  restore(state: Float32Array[]): number {
    if (!existsSync(this.path)) return 0;
    const file = readFileSync(this.path);
    const body = file.subarray(DIGEST_BYTES);
    if (!this.#digest(body).equals(file.subarray(0, DIGEST_BYTES))) {
      const message = `${this.path} is damaged, or was left by a run with other audio or flags. Delete it to start afresh.`;
      throw new WhospokeError('invalid_option', message);
    }
    const done = new Float32Array(1);
    let at = 0;
    for (const array of [done, ...state]) at += body.copy(bytesOf(array), 0, at);
    return done[0];
  }

  #digest(body: Buffer): Buffer {
    return createHash('sha256').update(this.run).update(body).digest();
  }
}

function bytesOf({ buffer, byteOffset, byteLength }: Float32Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Finds the byte order of a stream of 16-bit samples. Sound changes little from one sample to the next, and swapped it is noise. */
export class ByteOrder {
  /** How much rougher the stream so far is when read as little-endian. */
  #roughness = 0;

  /** Changes `bytes` in place. */
  makeLittleEndian(bytes: Buffer): void {
    for (let at = 2; at + 2 <= bytes.length; at += 2) {
      this.#roughness += Math.abs(bytes.readInt16LE(at) - bytes.readInt16LE(at - 2));
      this.#roughness -= Math.abs(bytes.readInt16BE(at) - bytes.readInt16BE(at - 2));
    }
    if (this.#roughness > 0) bytes.subarray(0, bytes.length - (bytes.length % 2)).swap16();
  }
}

// A polyfill of `http.websocketMask` and `http.websocketUnmask`, which came with Node 26.12. Without them ws unmasks a
// byte at a time, which costs a twentieth of all the work on a stream. It looks for them once, when it is loaded.
import http from 'node:http';

const keyWords = new BigInt64Array(1);
const keyBytes = new Uint8Array(keyWords.buffer);

export function websocketMask(
  source: Uint8Array,
  mask: Uint8Array,
  output: Uint8Array,
  offset: number,
  length: number,
): void {
  output.set(source.subarray(0, length), offset);
  websocketUnmask(output.subarray(offset, offset + length), mask);
}

export function websocketUnmask(bytes: Uint8Array, mask: Uint8Array): void {
  // Words must be aligned, so the bytes before the first and after the last are done singly.
  const start = Math.min(-bytes.byteOffset & 7, bytes.length);
  const count = (bytes.length - start) >> 3;
  for (let at = 0; at < start; at++) bytes[at] ^= mask[at & 3];
  for (let at = start + 8 * count; at < bytes.length; at++) bytes[at] ^= mask[at & 3];
  if (count === 0) return;
  for (let at = 0; at < 8; at++) keyBytes[at] = mask[(start + at) & 3];
  const key = keyWords[0];
  const words = new BigInt64Array(bytes.buffer, bytes.byteOffset + start, count);
  for (let at = 0; at < count; at++) words[at] ^= key;
}

if (!('websocketMask' in http)) Object.assign(http, { websocketMask, websocketUnmask });

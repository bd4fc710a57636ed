import { readFileSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

type Argument = number | Float32Array | Int32Array | Uint8Array;

// The same relative path holds from src/ and from dist/.
const binary = readFileSync(new URL('../../dist/kernels.wasm', import.meta.url));
const exported = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
const memory = exported.memory as WebAssembly.Memory;

// Each thread's memory has a fixed size, so that views of it stay valid; pages cost nothing until they are used.
// After the kernels' own data come the weights kept by `resident`, and then a stack of temporary arrays.
const PAGE_WORDS = 1 << 14;
const RESIDENT_WORDS = 4 << 20;
/** A thread that needs more than a stream does, as one that trains, asks for it in its `workerData`. */
const STACK_WORDS = (workerData?.kernelMebibytes ?? 240) << 18;
const residentStart = memory.grow((RESIDENT_WORDS + STACK_WORDS) / PAGE_WORDS) * PAGE_WORDS;
const stackStart = residentStart + RESIDENT_WORDS;
const { buffer } = memory;
const floats = new Float32Array(buffer);
const integers = new Int32Array(buffer);
const bytes = new Uint8Array(buffer);
let stackTop = stackStart;
let openScopes = 0;
let residentTop = residentStart;
let residents = new WeakMap<Int32Array, Int32Array>();

/**
 * A kernel as a function whose arrays become pointers. Those outside the kernels' memory are copied in, and of these the
 * ones among the first `written` arguments, which are not bytes, are copied back.
 */
export function bind<Arguments extends Argument[], Result = void>(name: string, written: number) {
  const kernel = exported[name] as (...parameters: number[]) => Result;
  return (...args: Arguments): Result => {
    const top = stackTop;
    const parameters: number[] = [];
    for (const arg of args) parameters.push(typeof arg === 'number' ? arg : addressOf(arg));
    const result = kernel(...parameters);
    for (let index = 0; index < written; index++) {
      const arg = args[index] as Float32Array | Int32Array;
      const start = parameters[index] / 4;
      if (arg.buffer !== buffer)
        arg.set((arg instanceof Int32Array ? integers : floats).subarray(start, start + arg.length));
    }
    stackTop = top;
    return result;
  };
}

function addressOf(array: Exclude<Argument, number>): number {
  if (array.buffer === buffer) return array.byteOffset;
  const start = reserve(Math.ceil(array.byteLength / 4));
  if (array instanceof Uint8Array) bytes.set(array, start * 4);
  else (array instanceof Int32Array ? integers : floats).set(array, start);
  return start * 4;
}

/** While `work` runs, `temporary` hands out arrays that need no copying and no garbage collection. None may outlive it. */
export function withTemporaries<T>(work: () => T): T {
  const top = stackTop;
  openScopes++;
  try {
    return work();
  } finally {
    openScopes--;
    stackTop = top;
  }
}

/** Zeros that last until the innermost `withTemporaries` returns. Whatever must last longer is a copy, made by `slice`. */
export function temporary(length: number): Float32Array {
  return unfilledTemporary(length).fill(0);
}

/** As `temporary`, for a result whose every value is about to be written. */
export function unfilledTemporary(length: number): Float32Array {
  if (openScopes === 0) throw new Error('A temporary array can be made only inside withTemporaries.');
  return new Float32Array(buffer, reserve(length) * 4, length);
}

/** A copy, inside the kernels' memory, of weights that never change. Use it at once: a later call may displace it. */
export function resident(weights: Int32Array): Int32Array {
  let copy = residents.get(weights);
  if (copy) return copy;
  if (weights.length > RESIDENT_WORDS) return weights;
  if (residentTop + weights.length > stackStart) [residentTop, residents] = [residentStart, new WeakMap()];
  copy = integers.subarray(residentTop, residentTop + weights.length);
  copy.set(weights);
  residentTop += paddedToCacheLine(weights.length);
  residents.set(weights, copy);
  return copy;
}

/** Rounds a count up to whole SIMD vectors. */
export function paddedToLanes(count: number): number {
  return (count + 3) & ~3;
}

export function paddedToCacheLine(words: number): number {
  return (words + 15) & ~15;
}

function reserve(words: number): number {
  const start = stackTop;
  if (start + words > stackStart + STACK_WORDS) throw new RangeError("The kernels' memory is full");
  stackTop += paddedToCacheLine(words);
  return start;
}

import { withTemporaries } from '../../src/kernels/runtime.js';

/** `work` as a function that runs among temporaries of its own, for the body of a test. */
export function scoped<Arguments extends unknown[], Result>(work: (...args: Arguments) => Result) {
  return (...args: Arguments): Result => withTemporaries(() => work(...args));
}

import { type ErrorCode, WhospokeError } from '../errors.js';
import { SAMPLE_RATE } from '../features/spectrogram.js';

export const WINDOW_SAMPLES = 10 * SAMPLE_RATE;
export const MAX_WINDOWS = 8;
export const MIN_EMBEDDED_SAMPLES = 0.3 * SAMPLE_RATE;
export const MAX_EMBEDDED_SAMPLES = 10 * SAMPLE_RATE;

export interface NetworkRequest {
  network: 'segmentation' | 'speaker';
  samples: Float32Array;
  /** Set for a sender who is ahead of real time, whose requests get the time that the others leave. */
  canWait?: boolean;
}

/** What a process gets as a message. The samples follow on a pipe, as a message would be copied several times over. */
export interface RequestHead {
  network: NetworkRequest['network'];
  length: number;
}

/** That pipe's file descriptor. Standard input would not do, because any preloaded module can make it non-blocking. */
export const SAMPLES_PIPE = 4;

/** An outcome in a form that can pass between threads and processes, which would drop an error's code. */
export type Reply = { values: Float32Array } | { code?: ErrorCode; message: string };

/** A process also tells the processor time that it has used since its last reply. */
export type TimedReply = Reply & { cpuMilliseconds: number };

export function replyTo(work: Promise<Float32Array>): Promise<Reply> {
  return work.then(
    (values) => ({ values }),
    (error: Error) => ({ code: error instanceof WhospokeError ? error.code : undefined, message: error.message }),
  );
}

export function openReply(reply: Reply): Float32Array {
  // What arrives from a process is a view of the whole message.
  if ('values' in reply) return reply.values.slice();
  throw reply.code ? new WhospokeError(reply.code, reply.message) : new Error(reply.message);
}

export function closedError(): Error {
  return new Error('The pretrained networks have been closed.');
}

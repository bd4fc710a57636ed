import type { KnownSpeaker } from '../diarizers/diarizer.js';
import type { Resources, SpeakerVoiceprints } from '../models/resources.js';
import type { ClientMessage, ErrorMessage, StreamSetup } from '../protocol/messages.js';
import type { Warning } from '../protocol/result.js';

/** All that a thread needs to open a stream. */
export interface StreamPlan extends StreamSetup {
  resources: Resources;
}

/**
 * `past` asks for the messages that bring a new listener up to date, `result` for the result so far, and `checkpoint`
 * for what has changed in it since that was last asked.
 */
export interface Question {
  type: 'question';
  about: 'past' | 'result' | 'checkpoint';
}

/** What a stream is asked to do, in order. An error is passed on in its place among the labels. */
export type Command =
  | { type: 'audio'; bytes: Uint8Array }
  | Exclude<ClientMessage, { type: 'keepalive' | 'ack' }>
  | Question
  | ErrorMessage
  | ({ type: 'warning' } & Warning);

/** What a thread is told about one of its streams. */
export type Order = Command | ({ type: 'open' } & StreamPlan) | { type: 'close' };

/**
 * The work of a few milliseconds for all of a thread's streams, since each message between threads has a fixed cost.
 * `readAt` is when an order was read from its socket, in milliseconds since 1970.
 */
export type CommandBatch = [stream: number, order: Order, readAt: number][];

/** How a stream ended, unless that was by a fault of our own. */
export interface Outcome {
  resultJson?: string;
  /** Under `keep_voiceprints`. They are for the store alone. */
  voiceprints?: SpeakerVoiceprints;
  error?: Pick<ErrorMessage, 'code' | 'message'>;
}

/**
 * What a stream sends back. A `message` is for its listeners, and `done` gives the cost of commands that have been
 * obeyed. `opus` says that the audio needs decoding. `enrolled` holds a voiceprint to store, and the messages that tell
 * the client that it has been. The last reply is `ended` or `fault`.
 */
export type Reply =
  | { type: 'message'; json: string }
  | { type: 'answer'; jsons: string[] }
  | { type: 'done'; cost: number }
  | { type: 'opus' }
  | { type: 'enrolled'; speaker: KnownSpeaker; confirmations: string[] }
  | ({ type: 'ended' } & Outcome)
  | { type: 'fault'; cause: unknown };

export interface ReplyBatch {
  replies: [stream: number, reply: Reply][];
  /** Diarized since the last batch, gaps included. */
  audioSeconds: number;
  /** Spent since then on what real time needed, and on senders who are ahead of it. */
  dueMilliseconds: number;
  aheadMilliseconds: number;
  /** For each turn that real time needed and that gave new labels: how far they trail, and the wait's part in that. */
  lags: [lagSeconds: number, waitSeconds: number][];
}

/** The cost that a stream may have outstanding: 8 seconds of 16 kHz audio, enough to keep a thread fed. */
export const WINDOW_COST = 256 * 1024;

const COMMAND_COST = 256;
const GAP_COST_PER_SECOND = 32_000;

/** A command's share of the window: its bytes, and more for those that are small but cause much work or output. */
export function costOf(command: Order): number {
  if (command.type === 'audio') return command.bytes.length;
  if (command.type === 'open') return 0;
  if (command.type === 'gap') return COMMAND_COST + Math.ceil(command.seconds * GAP_COST_PER_SECOND);
  return ['snapshot', 'flush', 'enrol'].includes(command.type) ? WINDOW_COST : COMMAND_COST;
}

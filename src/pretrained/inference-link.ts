import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { NetworkFiles } from '../models/resources.js';
import { closedError, type NetworkRequest, type RequestHead, SAMPLES_PIPE, type TimedReply } from './requests.js';

// The same relative path holds from src/ and from dist/.
const PROCESS_ENTRY = new URL('../../dist/pretrained/inference-process.js', import.meta.url);
const LAST_WORDS_LENGTH = 2000;

export interface ProcessSetup {
  files: NetworkFiles;
  lowPriority: boolean;
}

/**
 * Runs one request at a time in a child process. A worker thread would not do: onnxruntime-node aborts the whole
 * process if a thread is stopped during a run, which is what `process.exit` does to every thread.
 */
export class InferenceLink {
  #child?: ChildProcess;
  #lastWords = '';
  #settle?: (outcome: TimedReply | Error) => void;
  #isClosed = false;

  constructor(
    private readonly files: NetworkFiles,
    private readonly lowPriority: boolean,
  ) {}

  /** A process that dies, as when the system is short of memory, is replaced, and the request is tried once more. */
  run(request: NetworkRequest): Promise<TimedReply> {
    return this.#attempt(request).catch(() => this.#attempt(request));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const child = this.#child;
    if (!child) return;
    holdOpen(child, true);
    child.kill('SIGKILL');
    await once(child, 'close');
  }

  async #attempt({ network, samples }: NetworkRequest): Promise<TimedReply> {
    if (this.#isClosed) throw closedError();
    this.#child ??= this.#start();
    const child = this.#child;
    holdOpen(child, true);
    const outcome = await new Promise<TimedReply | Error>((settle) => {
      this.#settle = settle;
      // Sending can fail only because the process has died, which its own event reports.
      child.send({ network, length: samples.length } satisfies RequestHead, () => {});
      samplesPipeOf(child)?.write(new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength));
    });
    if (this.#isClosed) throw closedError();
    holdOpen(child, false);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  #start(): ChildProcess {
    const setup: ProcessSetup = { files: this.files, lowPriority: this.lowPriority };
    const child = fork(PROCESS_ENTRY, [JSON.stringify(setup)], {
      execArgv: ['--max-semi-space-size=1', '--expose-gc'],
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
    });
    this.#lastWords = '';
    samplesPipeOf(child)?.on('error', () => {});
    child.stderr?.on('data', (text) => {
      this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_LENGTH);
    });
    const end = (cause: string) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#settle?.(new Error(`The process that runs the networks ended with ${cause}. ${this.#lastWords}`.trim()));
    };
    return child
      .on('message', (reply: TimedReply) => this.#settle?.(reply))
      .on('error', (error) => end(error.message))
      .on('close', (status, signal) => end(signal ?? `status ${status}`));
  }
}

/** A process that could not be started may have none. */
function samplesPipeOf(child: ChildProcess): Socket | undefined {
  return child.stdio?.[SAMPLES_PIPE] as Socket | undefined;
}

/** Says whether the child keeps this process alive. */
function holdOpen(child: ChildProcess, isHeld: boolean): void {
  for (const handle of [child, child.channel, child.stderr as Socket | null, samplesPipeOf(child)])
    handle?.[isHeld ? 'ref' : 'unref']();
}

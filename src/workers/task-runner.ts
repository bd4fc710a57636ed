import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { WhospokeError } from '../errors.js';
import { HAS_PROCESS_GROUPS, killProcessGroup } from './process-group.js';
import type { TaskInput, TaskName, TaskOutput, TaskReport } from './tasks.js';

/** The built file, by a path that is the same from src/ and from dist/. */
const PROCESS_ENTRY = new URL('../../dist/workers/task-process.js', import.meta.url);
/** How long a process is kept for the next task, which saves a start at the cost of its memory. */
const IDLE_MILLISECONDS = 30_000;
const LAST_WORDS_CHARACTERS = 4096;

interface TaskSettings {
  /** Kills the task's process, ffmpeg and all. */
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** The task's process died under it. */
export class TaskCrash extends Error {}

/** Runs tasks in child processes of the lowest priority, so that none can slow a live session or end the server. */
export class TaskRunner {
  readonly #limit: LimitFunction;
  readonly #closing = new AbortController();
  readonly #processes = new Set<TaskProcess>();

  constructor(concurrency: number) {
    this.#limit = pLimit(concurrency);
  }

  run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    settings: TaskSettings = {},
  ): Promise<TaskOutput<Name>> {
    return this.#limit(async () => {
      this.#closing.signal.throwIfAborted();
      settings.signal?.throwIfAborted();
      const child = [...this.#processes].find(({ state }) => state === 'idle') ?? this.#spawn();
      return (await child.run({ name, input }, settings)) as TaskOutput<Name>;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#processes].map((child) => child.kill()));
  }

  #spawn(): TaskProcess {
    const child = new TaskProcess();
    this.#processes.add(child);
    void child.ended.then(() => this.#processes.delete(child));
    return child;
  }
}

class TaskProcess {
  state: 'idle' | 'busy' | 'dead' = 'idle';
  /** Says how it ended. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess = fork(PROCESS_ENTRY, {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    detached: HAS_PROCESS_GROUPS,
    // Neither it nor ffmpeg has any use for keys and passwords.
    env: {
      ...process.env,
      WHOSPOKE_API_KEYS: undefined,
      WHOSPOKE_DATABASE_URL: undefined,
      WHOSPOKE_S3_SECRET_ACCESS_KEY: undefined,
      PGPASSWORD: undefined,
    },
  });
  #idleTimer: NodeJS.Timeout | undefined;

  constructor() {
    let lastWords = '';
    this.#child.stderr?.on('data', (text) => (lastWords = (lastWords + text).slice(-LAST_WORDS_CHARACTERS)));
    this.#child.on('exit', () => void this.kill());
    this.ended = new Promise((resolve) => {
      this.#child.on('error', ({ message }) => resolve(message));
      this.#child.on('close', (code, signal) => resolve(`It ended with ${signal ?? code}. ${lastWords}`.trim()));
    });
  }

  async run(task: object, { signal, onProgress }: TaskSettings): Promise<unknown> {
    this.state = 'busy';
    clearTimeout(this.#idleTimer);
    let last: Exclude<TaskReport, { progress: number }> | undefined;
    try {
      // A failure to send shows as the end of the process.
      this.#child.send(task, () => {});
      for await (const [report] of on(this.#child, 'message', { signal, close: ['close'] }) as AsyncIterable<
        TaskReport[]
      >) {
        if ('progress' in report) {
          onProgress?.(report.progress);
        } else {
          last = report;
          break;
        }
      }
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    } finally {
      if (!last) await this.kill();
    }
    if (!last) throw new TaskCrash(await this.ended);
    if (this.state === 'busy') {
      this.state = 'idle';
      this.#idleTimer = setTimeout(() => this.kill(), IDLE_MILLISECONDS);
    }
    if ('refusal' in last) throw new WhospokeError(last.refusal.code, last.refusal.message);
    return last.output;
  }

  kill(): Promise<string> {
    if (this.state !== 'dead' && this.#child.pid) killProcessGroup(this.#child.pid);
    this.state = 'dead';
    clearTimeout(this.#idleTimer);
    return this.ended;
  }
}

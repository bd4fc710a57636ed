import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import { WhospokeError } from '../errors.js';
import { MOST_DEFAULT_THREADS } from '../pretrained/networks.js';
import { CORES } from './cores.js';
import { FairLimit } from './fair-limit.js';
import type { Pacer } from './pacer.js';
import { HAS_PROCESS_GROUPS, killProcessGroup } from './process-group.js';
import type { TaskInput, TaskName, TaskOrder, TaskOutput, TaskReport } from './tasks.js';

/** The built file, by a path that is the same from src/ and from dist/. */
const PROCESS_ENTRY = new URL('../../dist/workers/task-process.js', import.meta.url);
/** How long a process is kept for the next task, which saves a start at the cost of its memory. */
const IDLE_MILLISECONDS = 30_000;
const LAST_WORDS_CHARACTERS = 4096;

interface TaskSettings {
  /** Whose task it is. Owners share the processes alike. */
  owner?: string;
  /** Kills the task's process, ffmpeg and all. */
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** The task's process died under it. */
export class TaskCrash extends Error {
  /** Whether it got the signal that stops a service, which says nothing about the task. */
  readonly wasToldToStop: boolean;

  constructor(message: string, signal: NodeJS.Signals | null) {
    super(message);
    this.wasToldToStop = signal === 'SIGTERM' || signal === 'SIGINT';
  }
}

/** Runs tasks in child processes, so that none can end the server. A `pacer` keeps them from slowing live sessions. */
export class TaskRunner {
  readonly #limit: FairLimit;
  readonly #closing = new AbortController();
  readonly #processes = new Set<TaskProcess>();

  constructor(
    concurrency: number,
    private readonly pacer?: Pacer,
  ) {
    this.#limit = new FairLimit(concurrency);
  }

  run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    settings: TaskSettings = {},
  ): Promise<TaskOutput<Name>> {
    return this.#limit.run(settings.owner ?? '', async () => {
      this.#closing.signal.throwIfAborted();
      settings.signal?.throwIfAborted();
      const child = [...this.#processes].find(({ state }) => state === 'idle') ?? this.#spawn();
      // An inference process costs much memory, so a task gets a second one only where a core is free for it.
      const others = [...this.#processes].filter(({ state }) => state === 'busy').length;
      const threads = Math.max(1, Math.min(MOST_DEFAULT_THREADS, Math.floor(CORES / (others + 1))));
      const stopPacing = this.pacer?.pace((share) => child.send({ type: 'pace', share }));
      return (await child.run({ type: 'run', name, input, threads }, settings).finally(stopPacing)) as TaskOutput<Name>;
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
      WHOSPOKE_ASR_KEY: undefined,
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

  /** A failure to send shows as the end of the process. */
  send(order: TaskOrder): void {
    this.#child.send(order, () => {});
  }

  async run(task: TaskOrder, { signal, onProgress }: TaskSettings): Promise<unknown> {
    this.state = 'busy';
    clearTimeout(this.#idleTimer);
    let last: Exclude<TaskReport, { type: 'progress' }> | undefined;
    try {
      this.send(task);
      const reports: AsyncIterable<TaskReport[]> = on(this.#child, 'message', { signal, close: ['close'] });
      for await (const [report] of reports) {
        if (report.type !== 'progress') {
          last = report;
          break;
        }
        onProgress?.(report.share);
      }
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    } finally {
      if (!last) await this.kill();
    }
    if (!last) throw new TaskCrash(await this.ended, this.#child.signalCode);
    if (this.state === 'busy') {
      this.state = 'idle';
      this.#idleTimer = setTimeout(() => this.kill(), IDLE_MILLISECONDS);
    }
    if (last.type === 'refusal') throw new WhospokeError(last.code, last.message);
    return last.output;
  }

  kill(): Promise<string> {
    if (this.state !== 'dead' && this.#child.pid) killProcessGroup(this.#child.pid);
    this.state = 'dead';
    clearTimeout(this.#idleTimer);
    return this.ended;
  }
}

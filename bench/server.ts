import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

export interface Server {
  url: string;
  pid: number;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export function asFlags(settings: object): string[] {
  return Object.entries(settings).flatMap(([name, value]) => [`--${name.replaceAll('_', '-')}`, String(value)]);
}

/** The built service as a process of its own, on a free loopback port. `onLog` gets each line that it logs. */
export async function startServer(
  flags: string[],
  onLog?: (line: string) => void,
  { command = 'serve', core }: { command?: 'serve' | 'worker'; core?: number } = {},
): Promise<Server> {
  const pinning = core === undefined ? [] : ['taskset', '-c', String(core)];
  const [program, ...args] = [
    ...pinning,
    process.execPath,
    CLI,
    command,
    '--host',
    '127.0.0.1',
    '--port',
    '0',
    '--log-level',
    'info',
    ...flags,
  ];
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  // The log is drained to the end, so that the server never blocks on it.
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout)
      .on('line', (line) => {
        onLog?.(line);
        const found = /listening at (http[^"]+)/.exec(line)?.[1];
        if (found) resolve(found);
      })
      .on('close', () => reject(new Error('The server exited before it listened.')));
  });
  async function stop(signal?: NodeJS.Signals): Promise<void> {
    child.kill(signal);
    await closed;
  }
  return { url, pid: child.pid as number, stop };
}

import { execFile } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const cliPath = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs the built command without blocking, so that a server in the test's own process can answer it. */
export function runCli(
  args: string[],
  { input, cwd, env }: { input?: string | Uint8Array; cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<{ status: number | null; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [cliPath, ...args], options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    // A command that refuses its arguments exits without reading its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The address that a server's process logs once it listens, whatever it has logged before. */
export function listeningUrl({ stdout }): Promise<string> {
  return new Promise((resolve, reject) =>
    createInterface(stdout)
      .on('line', (line) => {
        const url = /listening at (http:[^"]+)/.exec(line)?.[1];
        if (url) resolve(url);
      })
      .on('close', () => reject(new Error('The server ended before it listened.'))),
  );
}

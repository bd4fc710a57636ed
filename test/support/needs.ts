import { spawnSync } from 'node:child_process';

/** For `describe.runIf`: whether a program's tests run. In CI they always do, so that a missing program fails. */
export function needs(program: string): boolean {
  return Boolean(process.env.CI) || !spawnSync(program, ['-version']).error;
}

import { useState } from 'preact/hooks';
import { WhospokeError } from '../src/client/index.js';
import { useService } from './service.js';

export interface Attempts {
  /** Why the last attempt failed, in words. */
  problem: string | undefined;
  busy: boolean;
  attempt(work: () => Promise<unknown>): Promise<void>;
}

export function useAttempts(): Attempts {
  const { askForKey } = useService();
  const [problem, setProblem] = useState<string>();
  const [running, setRunning] = useState(0);
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    setProblem(undefined);
    setRunning((others) => others + 1);
    try {
      await work();
    } catch (error) {
      if (isUnauthorized(error)) askForKey();
      else if ((error as Error).name !== 'AbortError') setProblem((error as Error).message);
    } finally {
      setRunning((all) => all - 1);
    }
  }
  return { problem, busy: running > 0, attempt };
}

export function isUnauthorized(error: unknown): boolean {
  return error instanceof WhospokeError && error.code === 'unauthorized';
}

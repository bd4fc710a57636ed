import { useState } from 'preact/hooks';
import { explain, hasCode } from './messages.js';
import { type Service, useService } from './service.js';

export interface Attempts {
  /** Why the last attempt failed, in words. */
  problem: string | undefined;
  busy: boolean;
  attempt(work: () => Promise<unknown>): Promise<void>;
}

export function useAttempts(): Attempts {
  const service = useService();
  const [problem, setProblem] = useState<string>();
  const [running, setRunning] = useState(0);
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    setProblem(undefined);
    setRunning((others) => others + 1);
    try {
      await work();
    } catch (error) {
      const text = problemOf(error, service);
      if (text) setProblem(text);
    } finally {
      setRunning((all) => all - 1);
    }
  }
  return { problem, busy: running > 0, attempt };
}

/** What to tell the user. That is nothing if they canceled, or if their key is refused, which signs them out. */
export function problemOf(error: unknown, { onKeyRefused }: Service): string | undefined {
  if (hasCode(error, 'unauthorized')) onKeyRefused();
  else if ((error as Error).name !== 'AbortError') return explain(error);
  return undefined;
}

import pLimit from 'p-limit';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Edit, Result } from '../src/client/index.js';
import { hasCode } from './messages.js';
import { type History, historyInTab, type Version } from './stored.js';

const NOT_MADE = 'Someone else has changed this result, so your change was not made. You now see their version.';

/** The version of a result that is on screen. Changes are made one at a time, and only to what the user has seen. */
export class Corrections {
  /** Whether the version on screen came from elsewhere since the user's last change. */
  isChangedElsewhere = false;
  #version: Version | undefined;
  /** Counts the versions that came from elsewhere. A change that was waiting when one came is not made. */
  #surprises = 0;
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly first: Result,
    private readonly history: History,
    private readonly onChange: () => void,
  ) {}

  get result(): Result {
    return this.#version?.result ?? this.first;
  }

  get steps(): number {
    return this.#version?.steps ?? 0;
  }

  edit(edits: Edit[]): Promise<void> {
    return this.#change((seen) => this.history.edit(edits, seen));
  }

  undo(steps = 1): Promise<void> {
    return this.#change(async (seen) => (seen.steps < steps ? seen : this.history.undo(steps, seen)));
  }

  /** Takes up what has been changed elsewhere. */
  async refresh(): Promise<void> {
    await this.#inTurn(() => this.#read());
  }

  #change(make: (seen: Version) => Promise<Version>): Promise<void> {
    const surprises = this.#surprises;
    return this.#inTurn(async () => {
      try {
        const seen = this.#version ?? (await this.#read());
        if (surprises !== this.#surprises) throw new Error(NOT_MADE);
        this.#version = await make(seen);
      } catch (error) {
        if (!hasCode(error, 'result_changed', 'nothing_to_undo')) throw error;
        await this.#read();
        throw new Error(NOT_MADE);
      } finally {
        this.isChangedElsewhere = false;
        this.onChange();
      }
    });
  }

  async #read(): Promise<Version> {
    const version = await this.history.read();
    const isSame = version.etag === this.#version?.etag;
    if (this.#version && !isSame) {
      this.#surprises++;
      this.isChangedElsewhere = true;
    }
    // The same object spares the lanes and the transcript a redraw.
    this.#version = isSame ? { ...version, result: this.result } : version;
    this.onChange();
    return this.#version;
  }
}

/** The result is read again whenever the user comes back to it, from another window or another page. */
export function useCorrections(first: Result, stored: History | undefined): Corrections {
  const [, redraw] = useState({});
  const corrections = useMemo(
    () => new Corrections(first, stored ?? historyInTab(first), () => redraw({})),
    [Boolean(stored)],
  );
  useEffect(() => {
    const gone = new AbortController();
    // Nobody asked for this reading. If the service is away, the user's next action will say so.
    const refresh = () => corrections.refresh().catch(() => {});
    for (const type of ['focus', 'hashchange']) addEventListener(type, refresh, { signal: gone.signal });
    void refresh();
    return () => gone.abort();
  }, [corrections]);
  return corrections;
}

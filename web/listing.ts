import { useEffect, useState } from 'preact/hooks';
import { useAttempts } from './attempts.js';
import { patiently } from './patience.js';

export interface Listing<Item> {
  items: Item[] | undefined;
  problem: string | undefined;
  isAway: boolean;
}

/** A list from the service, fetched again when `lastChange` is replaced. An answer that comes late is dropped. */
export function useListing<Item>(list: () => Promise<Item[]>, lastChange: unknown): Listing<Item> {
  const { problem, attempt } = useAttempts();
  const [items, setItems] = useState<Item[]>();
  const [isAway, setIsAway] = useState(false);
  useEffect(() => {
    const outdated = new AbortController();
    void attempt(async () => {
      const found = await patiently(list, outdated.signal, setIsAway);
      if (!outdated.signal.aborted) setItems(found);
    });
    return () => outdated.abort();
  }, [lastChange]);
  return { items, problem, isAway };
}

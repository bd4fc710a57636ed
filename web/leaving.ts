import { useLayoutEffect } from 'preact/hooks';

const unfinished = new Set<object>();

addEventListener('beforeunload', (event) => unfinished.size > 0 && event.preventDefault());

/** Whether a session or an upload would be cut short if the page went now. */
export function hasUnfinishedWork(): boolean {
  return unfinished.size > 0;
}

/** Has the browser ask before the page is reloaded, closed or left. */
export function useAskBeforeLeaving(isUnfinished: boolean): void {
  useLayoutEffect(() => {
    const work = {};
    if (isUnfinished) unfinished.add(work);
    return () => void unfinished.delete(work);
  }, [isUnfinished]);
}

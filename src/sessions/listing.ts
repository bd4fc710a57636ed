import type { SessionFilter, SessionInfo, SessionPage } from '../protocol/sessions.js';
import { cursorOf, pageOf } from '../store/pages.js';

/** Makes one page of the sessions that are `held` in memory and of those `stored`, which the store has filtered. */
export function mergePage(held: SessionInfo[], stored: SessionInfo[], filter: SessionFilter): SessionPage {
  const { status, external_id, limit, cursor } = filter;
  const matching = held.filter(
    (info) =>
      (!status || info.status === status) &&
      (!external_id || info.external_id === external_id) &&
      (!cursor || cursorOf(info) < cursor),
  );
  // One may have been written meanwhile.
  const all = [...new Map([...matching, ...stored].map((info) => [info.id, info])).values()];
  all.sort((a, b) => (cursorOf(a) < cursorOf(b) ? 1 : -1));
  const { items: sessions, next_cursor } = pageOf(all, limit);
  return { sessions, next_cursor };
}

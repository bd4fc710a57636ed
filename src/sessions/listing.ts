import type { SessionFilter, SessionInfo, SessionPage } from '../protocol/sessions.js';

/** Makes one page of the sessions that are `held` in memory and of those `stored`, which the store has filtered. */
export function pageOf(held: SessionInfo[], stored: SessionInfo[], filter: SessionFilter): SessionPage {
  const { status, external_id, limit, cursor } = filter;
  const matching = held.filter(
    (info) =>
      (!status || info.status === status) &&
      (!external_id || info.external_id === external_id) &&
      (!cursor || cursorOf(info) < cursor),
  );
  // One may have been written meanwhile.
  const all = [...new Map([...matching, ...stored].map((info) => [cursorOf(info), info]))];
  all.sort(([a], [b]) => (a < b ? 1 : -1));
  const sessions = all.slice(0, limit).map(([, info]) => info);
  return { sessions, next_cursor: all.length > limit ? all[limit - 1][0] : null };
}

function cursorOf({ created_at, id }: SessionInfo): string {
  return `${Date.parse(created_at)}_${id}`;
}

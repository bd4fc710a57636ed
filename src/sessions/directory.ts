import { errorCodes, WhospokeError } from '../errors.js';
import type { SessionFilter, SessionInfo, SessionPage } from '../protocol/sessions.js';
import { storeUnavailable } from '../store/faults.js';
import { type Caller, type FinishedSession, reaches } from '../store/session-records.js';
import type { Archive, ArchiveContext } from './archive.js';
import { type Connection, sendFinished } from './connection.js';
import { mergePage } from './listing.js';
import { Session } from './session.js';

/** Finds sessions, live or finished, for those who list, read, watch or erase them. */
export class Directory {
  /** In a cluster, `node` is this node's name. */
  constructor(
    private readonly context: Pick<ArchiveContext, 'log' | 'store'> & { node?: string },
    private readonly live: ReadonlyMap<string, Session>,
    private readonly archive: Archive,
  ) {}

  /** Gives a function that makes a connection a watcher, and returns the session if that is still live. */
  async planWatch(caller: Caller, id: string): Promise<(watcher: Connection) => Session | undefined> {
    await this.#reached(caller, id);
    return (watcher) => {
      const session = this.live.get(id);
      if (session) session.watch(watcher);
      else this.sendFinished(watcher, id);
      return session;
    };
  }

  async list(caller: Caller, filter: SessionFilter): Promise<SessionPage> {
    const { store, node } = this.context;
    const reached = [...this.live.values(), ...this.archive.unwritten].filter(({ opener }) => reaches(caller, opener));
    const held = reached.map(({ info }) => info);
    return mergePage(held, await store.sessions.list(caller, { ...filter, limit: filter.limit + 1 }, node), filter);
  }

  /** A session with its labels so far. */
  async get(caller: Caller, id: string): Promise<SessionInfo> {
    const found = await this.#reached(caller, id);
    if (!(found instanceof Session)) return { ...found.info, result: found.resultJson && JSON.parse(found.resultJson) };
    const resultJson = found.state === 'closed' ? undefined : (await found.ask('result'))?.[0];
    return resultJson ? { ...found.info, result: JSON.parse(resultJson) } : this.get(caller, id);
  }

  /** Throws unless the session is over and in the store, which is where its result can be edited. */
  async assertStored(caller: Caller, id: string): Promise<void> {
    if ((await this.#reached(caller, id)) instanceof Session)
      throw new WhospokeError(
        'still_live',
        `Session ${id} is still live, and its labels may yet change. End it first.`,
      );
    if (await this.archive.isUnwritten(id)) throw storeUnavailable;
  }

  async erase(caller: Caller, id: string): Promise<void> {
    await this.#reached(caller, id);
    this.live.get(id)?.abort({ code: 'erased', message: 'The session was erased.' });
    await this.archive.erase(id);
  }

  async find(id: string): Promise<Session | FinishedSession | undefined> {
    return this.live.get(id) ?? this.archive.find(id);
  }

  /** Sends a session that is over to a listener who came too late for it. */
  sendFinished(connection: Connection, id: string): void {
    this.archive.find(id).then(
      (finished) =>
        finished ? sendFinished(connection, finished) : connection.close(errorCodes.erased.close, 'erased'),
      (err: unknown) => {
        this.context.log.error({ err, session: id }, 'result could not be read');
        connection.close(errorCodes.internal_error.close, 'internal_error');
      },
    );
  }

  async #reached(caller: Caller, id: string): Promise<Session | FinishedSession> {
    const found = await this.find(id);
    if (found && reaches(caller, found.opener)) return found;
    const { node } = this.context;
    const elsewhere =
      node && !id.startsWith(`${node}.`) ? ` While it is live, only its own node has it, and this is ${node}.` : '';
    const message = `There is no session ${JSON.stringify(id)}. It may have expired or been erased.${elsewhere}`;
    throw new WhospokeError('not_found', message);
  }
}

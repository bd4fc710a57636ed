import { randomBytes } from 'node:crypto';
import { WhospokeError } from '../../errors.js';
import { TOKEN_SESSIONS, type Token, type TokenRequest } from '../../protocol/tokens.js';
import type { TokenRecords } from '../../store/token-records.js';
import { type ApiKeys, digestOf } from './api-keys.js';

const PREFIX = 'wstok_';

/** What a token's holder may reach. */
export interface Grant {
  /** Marks what the token creates. It is a digest, and opens nothing. */
  id: string;
  group?: string;
  maxSessions: number;
}

export function isToken(credential: string): boolean {
  return credential.startsWith(PREFIX);
}

/** Only digests are stored, so a copy of the database holds no token and gives no way to test guesses at a key. */
export class Tokens {
  constructor(
    private readonly records: TokenRecords,
    private readonly keys: ApiKeys,
  ) {}

  async issue(key: string | undefined, { expires_in, group, max_sessions }: TokenRequest): Promise<Token> {
    const token = PREFIX + randomBytes(32).toString('base64url');
    const expiry = Date.now() + 1000 * expires_in;
    await this.records.insert({
      id: digestOf(token),
      owner: this.keys.ownerOf(key),
      seal: this.keys.seal(token, key),
      group_name: group ?? null,
      max_sessions,
      expires_at: expiry,
    });
    return { token, expires_in, expires_at: new Date(expiry).toISOString(), group };
  }

  /** A token dies with the key that asked for it. */
  async redeem(token: string): Promise<{ owner: string; grant: Grant }> {
    const row = await this.records.findLive(digestOf(token));
    if (!row || !this.keys.hasSealed(row.owner, token, row.seal)) {
      throw new WhospokeError(
        'unauthorized',
        'That token has expired or is not known. Ask for a new one with POST /tokens.',
      );
    }
    return {
      owner: row.owner,
      grant: { id: row.id, group: row.group_name ?? undefined, maxSessions: row.max_sessions ?? TOKEN_SESSIONS },
    };
  }
}

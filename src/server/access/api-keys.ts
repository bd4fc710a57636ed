import { createHash } from 'node:crypto';
import { WhospokeError } from '../../errors.js';
import { isLoopback } from './origins.js';

/** Owns the data of a server that has no keys. Naming a key `local:…` later keeps that data within reach. */
const LOCAL_OWNER = 'local';

const ENTRY = /^(?:([\w.@-]{1,64})\s*:\s*)?([\x21-\x39\x3b-\x7e]{1,512})$/;
/** Twilio's signature of a URL is an HMAC-SHA1, which is 20 bytes, in base64. */
const TWILIO_SIGNATURE = /^[A-Za-z0-9+/]{27}=$/;

/** Holds only digests, so a look-up takes no time that depends on how much of a key is right. */
export class ApiKeys {
  readonly #owners = new Map<string, string>();
  /** The entries that are Twilio's signatures. Those travel with every call, so they open calls and nothing else. */
  readonly #signatures = new Set<string>();

  /** `list` is `key` or `owner:key`, with commas between. Errors give an entry's place, and never its text. */
  constructor(list?: string) {
    const entries = list?.split(/[,\n]/).map((entry) => entry.trim()) ?? [];
    for (const [index, entry] of entries.entries()) {
      if (entry === '') continue;
      const [, name, key] = ENTRY.exec(entry) ?? [];
      if (!key)
        throw invalid(`Entry ${index + 1} of WHOSPOKE_API_KEYS must be key or owner:key, in ASCII without spaces.`);
      const digest = digestOf(key);
      // No name holds a colon, so a bare key's owner is nobody else's.
      const owner = name ?? `key:${digestOf(digest).slice(0, 24)}`;
      if ((this.#owners.get(digest) ?? owner) !== owner) {
        throw invalid(`Entry ${index + 1} of WHOSPOKE_API_KEYS repeats the key of another owner.`);
      }
      this.#owners.set(digest, owner);
      if (TWILIO_SIGNATURE.test(key)) this.#signatures.add(digest);
    }
    if (list !== undefined && !this.required) throw invalid('WHOSPOKE_API_KEYS is set, but holds no key.');
  }

  get required(): boolean {
    return this.#owners.size > 0;
  }

  assertEnoughFor(host: string): void {
    if (this.required || isLoopback(host)) return;
    throw invalid(
      `Listening on ${host} would let other machines in, so it needs keys. Set WHOSPOKE_API_KEYS, or listen on 127.0.0.1.`,
    );
  }

  /** The owner that a key speaks for, or an error. */
  ownerOf(key?: string, opensCall = false): string {
    if (!this.required) return LOCAL_OWNER;
    if (key && !opensCall && this.#signatures.has(digestOf(key))) {
      const message =
        'That key has the form of a Twilio signature (20 bytes in base64), so it only opens calls on /stream/twilio.';
      throw new WhospokeError('forbidden', message);
    }
    const owner = key && this.#owners.get(digestOf(key));
    if (owner) return owner;
    const message = key ? 'That API key is not known.' : 'Send an API key in the header "Authorization: Bearer KEY".';
    throw new WhospokeError('unauthorized', message);
  }

  /** Ties a token to the key that asked for it. Without the token, it says nothing of the key. */
  seal(token: string, key = ''): string {
    return digestOf(this.required ? token + digestOf(key) : token);
  }

  /** Whether that key is still the owner's. */
  hasSealed(owner: string, token: string, seal: string): boolean {
    if (!this.required) return seal === this.seal(token);
    return [...this.#owners].some(
      ([digest, name]) => name === owner && !this.#signatures.has(digest) && seal === digestOf(token + digest),
    );
  }
}

export function bearerOf(authorization = ''): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

function invalid(message: string): WhospokeError {
  return new WhospokeError('invalid_option', message);
}

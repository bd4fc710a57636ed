import cors from '@fastify/cors';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { WhospokeError } from '../../errors.js';
import { assertGroupGranted } from '../../store/resolver.js';
import { listed, type Settings } from '../settings/settings.js';
import { type ApiKeys, bearerOf } from './api-keys.js';
import { isAllowedHost, isAllowedOrigin, listedOrigins } from './origins.js';
import { type Grant, isToken, type Tokens } from './tokens.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Whose data the request may reach. */
    owner: string;
    /** Set if the caller holds a token, and so reaches only a part of that data. */
    grant: Grant | undefined;
  }
  interface FastifyContextConfig {
    /** A route is guarded unless it says otherwise. `own` is for one that calls `admit` itself. */
    access?: 'public' | 'own';
    /** Opens a route to tokens. It must then keep to `request.grant`. */
    tokens?: true;
    /** Opens a route to Twilio's signatures. */
    signatures?: true;
  }
}

const PREFLIGHT_CACHE_SECONDS = 600;

/** Decides who may call, and for whom. */
export class Access {
  readonly #keys: ApiKeys;
  readonly #tokens: Tokens;
  readonly #origins: (string | undefined)[];
  readonly #limiter: RateLimiterMemory;

  constructor({ allowed_origins, rate_limit }: Settings, keys: ApiKeys, tokens: Tokens) {
    this.#keys = keys;
    this.#tokens = tokens;
    this.#origins = listedOrigins(listed(allowed_origins));
    this.#limiter = new RateLimiterMemory({ points: rate_limit, duration: 60 });
  }

  async guard(app: FastifyInstance): Promise<void> {
    app.decorateRequest('owner', '');
    app.decorateRequest('grant', undefined);
    // First: a preflight carries no key, and a page must be able to read a refusal.
    await app.register(cors, {
      origin: async (origin?: string) => origin !== undefined && isAllowedOrigin(origin, undefined, this.#origins),
      methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
      exposedHeaders: ['location', 'retry-after', 'content-disposition', 'etag'],
      maxAge: PREFLIGHT_CACHE_SECONDS,
      strictPreflight: false,
    });
    app.addHook('onRequest', async (request, reply) => {
      if (!request.routeOptions.config.access) await this.admit(request, reply);
    });
  }

  /** Sets the request's owner, or throws an error that says why it has none. */
  async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const query = request.query as { token?: unknown; group?: unknown };
    const { token } = query;
    // So that no route takes it for an option, or repeats it.
    if (request.ws) delete query.token;
    this.checkPage(request);
    const inQuery = request.ws && token ? String(token) : undefined;
    if (inQuery && !isToken(inQuery) && this.#keys.required) {
      const message = 'The parameter token takes what POST /tokens gives, and never a key, since proxies log URLs.';
      throw new WhospokeError('unauthorized', message);
    }
    await this.identify(request, inQuery ?? bearerOf(request.headers.authorization), reply);
    assertGroupGranted(request.grant, query);
  }

  /** The first half of `admit`: keeps out web pages that are not listed. */
  checkPage({ headers: { origin, host } }: FastifyRequest): void {
    if (origin !== undefined && !isAllowedOrigin(origin, host, this.#origins)) {
      const message = `Pages from ${origin} may not call unless WHOSPOKE_ALLOWED_ORIGINS lists that origin.`;
      throw new WhospokeError('forbidden_origin', message);
    }
    // A page that has borrowed our address still has no key.
    if (!this.#keys.required && host !== undefined && !isAllowedHost(host, this.#origins)) {
      const message = `Without keys, the server answers as ${host} only if WHOSPOKE_ALLOWED_ORIGINS lists that origin.`;
      throw new WhospokeError('forbidden_origin', message);
    }
  }

  /** The second half of `admit`, given a key or a token. */
  async identify(request: FastifyRequest, credential: string | undefined, reply?: FastifyReply): Promise<void> {
    if (credential && isToken(credential)) Object.assign(request, await this.#tokens.redeem(credential));
    else request.owner = this.#keys.ownerOf(credential, request.routeOptions.config.signatures);
    // An owner's tokens are counted apart, so that a page cannot lock out the owner's own servers.
    const payer = request.grant ? `${request.owner} tokens` : request.owner;
    await this.#limiter.consume(payer).catch(({ msBeforeNext }: RateLimiterRes) => {
      const seconds = Math.ceil(msBeforeNext / 1000);
      reply?.header('retry-after', seconds);
      const message = `You have made ${this.#limiter.points} requests in a minute, which is the limit. Try again in ${seconds} seconds.`;
      throw new WhospokeError('rate_limited', message);
    });
    if (request.grant && !request.routeOptions.config.tokens && !request.is404) {
      const message = 'A token reaches only the jobs and sessions that it creates. This needs an API key.';
      throw new WhospokeError('forbidden', message);
    }
  }
}

import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseLogger } from 'pino';
import { useAgent } from 'request-filtering-agent';
import { Webhook } from 'standardwebhooks';
import type { OpenQueue, Queue } from '../queue/queue.js';
import type { Store } from '../store/store.js';
import { version } from '../version.js';
import { OwnerPlaces } from './owner-places.js';

/** The pauses between tries: the schedule that Standard Webhooks suggests, with an early retry for a restarting receiver. */
const RETRY_SECONDS = [1, 5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];
const TIMEOUT_SECONDS = 15;
const CONCURRENCY = 256;
const CONCURRENCY_OF_OWNER = 32;
const SETTLE_MILLISECONDS = 1000;
/** The receiver's way to say that it wants no more. */
const GONE = 410;

export interface WebhooksContext {
  log: Pick<BaseLogger, 'info' | 'error'>;
  store: Store;
  openQueue: OpenQueue;
  /** Private addresses and ranges that may be called. */
  allowedAddresses: string[];
}

/** Delivers finished jobs and sessions, at least once each. */
export class Webhooks {
  readonly queue: Queue;
  readonly #untried = new Set<string>();
  readonly #places = new OwnerPlaces(CONCURRENCY, CONCURRENCY_OF_OWNER);

  constructor(private readonly context: WebhooksContext) {
    this.queue = context.openQueue('webhooks', CONCURRENCY, (id, closing) => this.#deliverOrPutOff(id, closing));
  }

  /** Never throws: an id that the queue misses is added by `requeue`. */
  async add(id: string): Promise<void> {
    const { log } = this.context;
    this.#untried.add(id);
    // In a cluster another node may make the try, and this one never hear of it.
    setTimeout(() => this.#untried.delete(id), 1000 * TIMEOUT_SECONDS).unref();
    await this.queue.add([{ id }]).catch((err: unknown) => log.error({ err, id }, 'webhook will be queued later'));
  }

  /** Adds the first `limit` of the deliveries that the store holds, of jobs and of sessions. */
  async requeue(limit: number): Promise<void> {
    const { jobs, sessions } = this.context.store;
    for (const records of [jobs, sessions]) await this.queue.add(await records.undelivered(limit));
  }

  /** Waits a little for the first tries that are under way, so that a server that is stopping need not start again to make them. */
  async settle(): Promise<void> {
    for (const deadline = Date.now() + SETTLE_MILLISECONDS; this.#untried.size > 0 && Date.now() < deadline; )
      await sleep(10);
  }

  async #deliverOrPutOff(id: string, closing: AbortSignal): Promise<number | undefined> {
    const { jobs, sessions } = this.context.store;
    const owner = (await jobs.ownerOf(id)) ?? (await sessions.ownerOf(id));
    if (owner === undefined) return undefined;
    return this.#places.take(owner, () => this.#deliver(id, closing).finally(() => this.#untried.delete(id)));
  }

  /** What an id stands for. Jobs and sessions never share one. */
  async #find(id: string) {
    const { jobs, sessions } = this.context.store;
    const job = await jobs.find(id);
    if (job) return { kind: 'job', records: jobs, owner: job.owner, subject: job.job };
    const session = await sessions.find(id);
    if (!session) return undefined;
    const subject = { ...session.info, result: session.resultJson && JSON.parse(session.resultJson) };
    return { kind: 'session', records: sessions, owner: session.opener.owner, subject };
  }

  async #deliver(id: string, closing: AbortSignal): Promise<number | undefined> {
    const { store, log } = this.context;
    const found = await this.#find(id);
    if (found?.subject.webhook?.status !== 'pending') return undefined;
    const { webhook, ...data } = { ...found.subject, webhook: found.subject.webhook };
    const body = JSON.stringify({ type: `${found.kind}.${data.status}`, timestamp: data.finished_at, data });
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'user-agent': `whospoke/${version}`,
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(await store.webhookSecret(found.owner)).sign(id, now, body),
    };
    const answer = await this.#post(webhook.url, headers, body, closing).catch((error: Error) => error);
    if (answer instanceof Error) closing.throwIfAborted();

    const delivered = typeof answer === 'number' && answer >= 200 && answer < 300;
    const pause = delivered || answer === GONE ? undefined : RETRY_SECONDS.at(webhook.attempts);
    const dueAt = pause && Date.now() + 1000 * pause;
    const status = delivered ? 'delivered' : dueAt ? 'pending' : 'failed';
    const error = delivered ? undefined : describeFailure(answer);
    await found.records.recordDelivery(id, {
      webhook_status: status,
      webhook_attempts: webhook.attempts + 1,
      webhook_due_at: dueAt ?? null,
      webhook_error_json: JSON.stringify(error) ?? null,
    });
    log.info({ [found.kind]: id, status, error }, 'webhook tried');
    return dueAt;
  }

  /** Resolves to the status. The agent checks the very address that it connects to, and redirects are not followed. */
  #post(url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<number> {
    const agent = useAgent(url, { allowIPAddressList: this.context.allowedAddresses });
    return new Promise((resolve, reject) => {
      const request = (url.startsWith('https') ? httpsRequest : httpRequest)(url, {
        method: 'POST',
        headers,
        agent,
        signal,
      });
      const late = () => request.destroy(new Error(`No answer came in ${TIMEOUT_SECONDS} seconds.`));
      const timer = setTimeout(late, 1000 * TIMEOUT_SECONDS);
      request.on('response', (response) => {
        resolve(response.statusCode ?? 0);
        response.destroy();
      });
      request.on('error', reject).on('close', () => {
        clearTimeout(timer);
        reject(new Error('The connection closed without an answer.'));
      });
      request.end(body);
    });
  }
}

function describeFailure(answer: number | NodeJS.ErrnoException): string | undefined {
  // A name with several addresses fails with a code and no message.
  return typeof answer === 'number' ? `The receiver answered ${answer}.` : answer.message || answer.code;
}

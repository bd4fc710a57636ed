import type { MessagePort } from 'node:worker_threads';
import { networksOver, type PretrainedNetworks } from './interface.js';
import type { InferencePool } from './pool.js';
import { closedError, type NetworkRequest, openReply, type Reply, replyTo } from './requests.js';

/** One caller's way to a pool that another thread holds. */
export interface NetworksHandle {
  ids: PretrainedNetworks['ids'];
  port: MessagePort;
}

/** Answers a port's requests. When it closes, as it does if its thread dies, those still waiting are dropped. */
export function serveNetworks(pool: InferencePool, port: MessagePort): void {
  port.on('message', async ({ id, ...request }: NetworkRequest & { id: number }) =>
    port.postMessage({ id, ...(await replyTo(pool.run(port, request))) }),
  );
  port.on('close', () => pool.dismiss(port)).unref();
}

/**
 * The networks behind a handle. Closing them leaves the pool open for its other callers. `canWait` is asked at each
 * request.
 */
export function connectNetworks({ ids, port }: NetworksHandle, canWait = () => false): PretrainedNetworks {
  const waiting = new Map<number, (reply: Reply) => void>();
  let nextId = 0;
  let isClosed = false;
  const close = async () => {
    isClosed = true;
    port.close();
    for (const answer of waiting.values()) answer({ message: closedError().message });
    waiting.clear();
  };
  port.on('message', ({ id, ...reply }: Reply & { id: number }) => {
    waiting.get(id)?.(reply);
    waiting.delete(id);
    if (waiting.size === 0) port.unref();
  });
  port.on('close', close).unref();

  const run = async (request: NetworkRequest) => {
    if (isClosed) throw closedError();
    const id = nextId++;
    port.ref();
    port.postMessage({ id, ...request, canWait: canWait() }, [request.samples.buffer as ArrayBuffer]);
    return openReply(await new Promise((answer) => waiting.set(id, answer)));
  };
  return networksOver(ids, run, close);
}

import type { FastifyInstance } from 'fastify';
import type { Settings } from '../server/settings/settings.js';

/** Twice what an orderly close takes at most. A request to a silent database or bucket can take many minutes. */
const CLUSTER_CLOSE_MILLISECONDS = 10_000;

/** Serves until SIGTERM or SIGINT, then drains and closes. */
export async function listenUntilSignal(
  app: FastifyInstance,
  { host, port, database_url }: Settings,
  drain?: () => Promise<void>,
): Promise<void> {
  const signalled = nextSignal();
  try {
    await app.listen({ host, port });
    app.log.info({ signal: await signalled }, 'shutting down');
    await drain?.();
  } finally {
    if (database_url) setTimeout(giveUp, CLUSTER_CLOSE_MILLISECONDS, app).unref();
    await app.close();
  }
}

/** The other nodes take up this one's work, as they would after a crash. */
function giveUp({ log }: FastifyInstance): never {
  log.error('stopped without an answer from the database or the bucket');
  process.exit(1);
}

/** Catches one signal. A second then kills the process at once. */
function nextSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const onSignal = (signal: NodeJS.Signals) => {
      process.off('SIGTERM', onSignal).off('SIGINT', onSignal);
      resolve(signal);
    };
    process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  });
}

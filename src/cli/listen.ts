import type { FastifyInstance } from 'fastify';

/** Serves until SIGTERM or SIGINT, then drains and closes. */
export async function listenUntilSignal(
  app: FastifyInstance,
  { host, port }: { host: string; port: number },
  drain?: () => Promise<void>,
): Promise<void> {
  const signalled = nextSignal();
  try {
    await app.listen({ host, port });
    app.log.info({ signal: await signalled }, 'shutting down');
    await drain?.();
  } finally {
    await app.close();
  }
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

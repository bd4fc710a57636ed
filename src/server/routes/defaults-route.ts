import { defaultsSchema } from '../../protocol/defaults.js';
import type { App } from '../http/route-types.js';
import type { Settings } from '../settings/settings.js';

export function addDefaultsRoute(app: App, { preset, asr_url }: Settings): void {
  app.get(
    '/defaults',
    {
      config: { tokens: true },
      schema: {
        operationId: 'getDefaults',
        summary: "The options whose defaults this server's operator chose",
        response: { 200: defaultsSchema },
      },
    },
    () => ({ preset, can_transcribe: Boolean(asr_url) }),
  );
}

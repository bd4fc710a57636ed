import { z } from 'zod';
import { optionsSchema } from '../../protocol/options.js';
import type { App } from '../http/route-types.js';
import type { Settings } from '../settings/settings.js';

const defaultsSchema = z
  .object({ preset: optionsSchema.shape.preset.unwrap() })
  .describe('What a request gets if it does not say.');

export function addDefaultsRoute(app: App, { preset }: Settings): void {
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
    () => ({ preset }),
  );
}

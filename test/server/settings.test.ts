import { expect, test } from 'vitest';
import { resolveSettings, workerSettingsSchema } from '../../src/server/settings/settings.js';

test('the variables that Kubernetes sets beside a Service named whospoke change nothing', () => {
  const links = {
    WHOSPOKE_PORT: 'tcp://10.0.0.11:80',
    WHOSPOKE_PORT_80_TCP: 'tcp://10.0.0.11:80',
    WHOSPOKE_PORT_80_TCP_PORT: '80',
    WHOSPOKE_SERVICE_HOST: '10.0.0.11',
    WHOSPOKE_SERVICE_PORT: '80',
    WHOSPOKE_WORKER_PORT: 'tcp://10.0.0.12:8081',
  };
  expect(resolveSettings({}, links)).toEqual(resolveSettings({}));
  expect(resolveSettings({}, links, workerSettingsSchema).port).toBe(8081);
  expect(resolveSettings({ port: 9000 }, links).port).toBe(9000);
  expect(() => resolveSettings({}, { WHOSPOKE_PORT: 'eighty' })).toThrow('port');
});

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildApp } from '../src/server/app.js';
import { resolveSettings } from '../src/server/settings/settings.js';

const data_dir = await mkdtemp(join(tmpdir(), 'whospoke-'));
const app = await buildApp(resolveSettings({ data_dir, workers: 1, log_level: 'silent' }));
await app.ready();
await writeFile(new URL('../openapi.yaml', import.meta.url), app.swagger({ yaml: true }));
await app.close();
await rm(data_dir, { recursive: true });

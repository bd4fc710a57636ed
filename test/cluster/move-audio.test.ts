import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startS3 } from '../../bench/cluster-servers.js';
import { openStore } from '../support/back-end.js';
import { scratchFolder } from '../support/scratch.js';

const SCRIPT = fileURLToPath(new URL('../../deploy/compose/move-audio.sh', import.meta.url));

test("Compose's audio moves whole out of SeaweedFS, and nothing else of it is left", { timeout: 180_000 }, async () => {
  const s3 = await startS3();
  onTestFinished(() => s3.close());
  const dataDir = scratchFolder();
  const { audio } = await openStore(dataDir, { ...s3.settings, s3_prefix: undefined });
  const recordings = [100, 11 << 20].map((size) => [randomUUID(), randomBytes(size)]);
  for (const [id, bytes] of recordings) await audio.put(id, Readable.from([bytes]));
  await s3.halt();
  const inFolder = { s3_url: undefined, audio_dir: join(s3.folder, 'audio') };
  await expect(openStore(dataDir, inFolder)).rejects.toThrow(/not the one that this database's other nodes use/);

  const env = { ...process.env, FILER_PORT: s3.filerPort };
  const move = async () =>
    (await promisify(execFile)('sh', [SCRIPT, ...s3.addressFlags], { cwd: s3.folder, env })).stdout;
  expect([await move(), await move()]).toEqual(['The audio has moved.\n', 'There is nothing to move.\n']);
  const moved = await openStore(dataDir, inFolder);
  for (const [id, bytes] of recordings) expect((await moved.audio.withFile(id, readFile)).equals(bytes)).toBe(true);
  expect(readdirSync(s3.folder).filter((name) => !name.endsWith('.sock'))).toEqual(['audio']);
});

import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SEGMENTATION } from '../../src/pretrained/catalogue.js';
import { runCli } from '../support/cli.js';
import { modelDir } from '../support/pretrained.js';
import { scratchFolder } from '../support/scratch.js';

const name = 'pyannote-segmentation-3.0-057ee564.onnx';

test('offline and with an empty folder, pull fails and says why', async () => {
  const { status, stderr } = await runCli(['pull', '--model-dir', scratchFolder()], { env: { HF_HUB_OFFLINE: '1' } });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .* is missing, and HF_HUB_OFFLINE .*\n$/)]);
});

test.runIf(modelDir)('pull keeps the model that a mirror has, and names the ways round the one it lacks', async () => {
  const mirror = createServer((request, response) => {
    if (request.url.includes(SEGMENTATION.revision)) response.end(readFileSync(join(modelDir, name)));
    else response.writeHead(403).end();
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void mirror.close());
  const folder = scratchFolder();
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${mirror.address().port}`,
    HF_HUB_OFFLINE: '',
    no_proxy: '*',
    WHOSPOKE_MODEL_DIR: folder,
    WHOSPOKE_SPEAKER_MODEL: '',
  };

  const refused = await runCli(['pull'], { env });
  expect(refused.status).toBe(1);
  expect(refused.stderr).toMatch(/^error: The model campplus is missing.*403.*WHOSPOKE_SPEAKER_MODEL.*\n$/);
  expect(readdirSync(folder)).toEqual([name]);
  expect(await runCli(['pull', '--speaker-model', 'none'], { env: { ...env, HF_HUB_OFFLINE: '1' } })).toEqual({
    status: 0,
    stdout: `pyannote-segmentation-3.0@057ee5647530 is in ${join(folder, name)}\n`,
    stderr: '',
  });
});

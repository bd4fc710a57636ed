import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { obtainFromHub } from '../../src/pretrained/hub.js';
import { scratchFolder } from '../support/scratch.js';

const weights = randomBytes(300_000);
const sha256 = createHash('sha256').update(weights).digest('hex');
const model = { name: 'net', repository: 'a/b', revision: 'r1', file: 'onnx/m.onnx', bytes: weights.length, sha256 };
const half = weights.subarray(0, weights.length / 2);

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** Like the real hub, it redirects each request to where the file is stored. */
async function startHub(answer = (response) => response.end(weights)) {
  const hub = { answer, requests: [] as string[] };
  const port = await listen(
    createServer((request, response) => {
      if (request.url === '/stored') return hub.answer(response);
      hub.requests.push(request.url);
      response.writeHead(302, { location: '/stored' }).end();
    }),
  );
  const modelDir = scratchFolder();
  const obtain = (env = {}, more = {}) =>
    obtainFromHub(model, { modelDir, env: { HF_ENDPOINT: `http://127.0.0.1:${port}/`, ...env }, ...more });
  return Object.assign(hub, { port, modelDir, obtain });
}

test('a model is downloaded once, at its revision and with progress, and is then found offline', async () => {
  const { obtain, requests, modelDir } = await startHub();
  const shares: number[] = [];
  const path = await obtain({}, { modelDir: join(modelDir, 'new/folder'), onProgress: (share) => shares.push(share) });
  expect(readFileSync(path).equals(weights)).toBe(true);
  expect([shares[0] < 1, shares.at(-1)]).toEqual([true, 1]);
  for (const env of [{}, { HF_HUB_OFFLINE: '1' }])
    expect(await obtain(env, { modelDir: join(modelDir, 'new/folder') })).toBe(path);
  expect(requests).toEqual(['/a/b/resolve/r1/onnx/m.onnx']);
});

test.each([
  ['refused', (response) => response.writeHead(403).end(), /status 403/],
  ['cut', (response) => response.write(half, () => response.destroy()), /failed \(.+\)/],
  ['short', (response) => response.end(half), /only 150000 of its 300000 bytes/],
  ['too long', (response) => response.end(Buffer.concat([weights, half])), /more than its 300000 bytes/],
  ['corrupt', (response) => response.end(Buffer.concat([half, half])), /SHA-256 is wrong/],
  ['never answered', () => {}, /nothing arrived for 0.2 s/, { HF_HUB_DOWNLOAD_TIMEOUT: '0.2' }],
  ['stalled', (response) => response.write(half), /nothing arrived for 0.2 s/, { HF_HUB_DOWNLOAD_TIMEOUT: '0.2' }],
])('a download that is %s leaves nothing, names the ways on, and can be repeated', async (_, answer, cause, env?) => {
  const hub = await startHub(answer);
  const error = await hub.obtain(env).catch((error) => error);
  expect(error).toMatchObject({ code: 'model_unavailable', message: expect.stringMatching(cause) });
  expect(error.message).toMatch(/HF_ENDPOINT.*whospoke pull.*save https:\/\/huggingface.co\/a\/b\/resolve\/r1\//);
  expect(readdirSync(hub.modelDir)).toEqual([]);
  hub.answer = (response) => response.end(weights);
  expect(error.message).toContain(await hub.obtain());
});

test('downloads that run at once all succeed, and leave one file', async () => {
  const { obtain, modelDir } = await startHub();
  const paths = await Promise.all(Array.from({ length: 6 }, () => obtain()));
  expect(readdirSync(modelDir)).toEqual([basename(paths[0])]);
  expect(readFileSync(paths[0]).equals(weights)).toBe(true);
});

test('a damaged file is refused offline, and replaced otherwise', async () => {
  const { obtain, requests } = await startHub();
  const path = await obtain();
  writeFileSync(path, half);
  await expect(obtain({ HF_HUB_OFFLINE: 'TRUE' })).rejects.toThrow(/is damaged, and HF_HUB_OFFLINE forbids/);
  expect(requests).toHaveLength(1);
  expect(readFileSync(await obtain({ HF_HUB_OFFLINE: '0' })).equals(weights)).toBe(true);
});

test('an unusable folder or endpoint is named before anything is downloaded, and no password is repeated', async () => {
  const { obtain, requests, port } = await startHub();
  const modelDir = join(scratchFolder({ file: '' }), 'file/models');
  await expect(obtain({}, { modelDir })).rejects.toThrow(/cannot be written to.*Set WHOSPOKE_MODEL_DIR/);
  for (const HF_ENDPOINT of [`127.0.0.1:${port}`, `http://me:secret@127.0.0.1:${port}`]) {
    const { message } = await obtain({ HF_ENDPOINT }).catch((error) => error);
    expect(message).toContain('HF_ENDPOINT is not an http or https address');
    expect(message).not.toContain('secret');
  }
  expect(requests).toEqual([]);
});

test("a proxy is used with its password, unless NO_PROXY names the hub, and the proxy's refusal is reported", async () => {
  const { obtain, port } = await startHub();
  let tunnels = 0;
  const proxy = createServer().on('connect', (request, client) => {
    client.on('error', () => {});
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:secret')}`)
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    tunnels++;
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  await expect(obtain({ HTTP_PROXY: `http://${address}` })).rejects.toThrow(/Proxy response \(407\)/);
  await obtain({ HTTP_PROXY: `http://me:secret@${address}`, NO_PROXY: '127.0.0.1' }, { modelDir: scratchFolder() });
  expect(tunnels).toBe(0);
  expect(readFileSync(await obtain({ http_proxy: `me:secret@${address}` })).equals(weights)).toBe(true);
  expect(tunnels).toBeGreaterThan(0);
});

import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { BUILT_IN_MODELS } from '../../src/models/built-in.js';
import { isStored } from '../support/back-end.js';
import { caller, clip, form } from '../support/jobs.js';
import { hangingFfmpeg } from '../support/processes.js';
import { samplePcm, startService } from '../support/service.js';

async function start() {
  const service = await startService({ api_keys: 'a,b' });
  const call = caller(service.url, 'a');
  return { ...service, call, file: (await call('GET /models/open-narrowband/file')).bytes };
}

test('a model is imported, listed, inspected, downloaded and deleted, for its owner alone', async () => {
  const { url, call, file } = await start();
  const builtIn = (await call('GET /models/open-narrowband')).body;
  expect(builtIn).toMatchObject({ built_in: true, kind: 'open-paper', bytes: file.length });
  const mine = { ...builtIn, id: 'mine', built_in: false };
  expect(await call('PUT /models/mine', file)).toMatchObject({ status: 201, body: mine });
  expect((await call('PUT /models/mine', form(['file', file]))).status).toBe(200);
  expect((await call('GET /models')).body.models.map(({ id }) => id)).toEqual([...BUILT_IN_MODELS, 'mine']);
  expect((await call('GET /models/mine')).body).toEqual(mine);
  expect((await call('GET /models/mine/file')).bytes.equals(file)).toBe(true);
  const other = caller(url, 'b');
  for (const route of ['GET /models/mine', 'GET /models/mine/file', 'DELETE /models/mine'])
    expect((await other(route)).status).toBe(404);
  expect((await other('POST /jobs?preset=paper&model=mine', clip(1))).status).toBe(400);
  expect((await call('DELETE /models/mine')).status).toBe(204);
  expect((await call('GET /models/mine')).status).toBe(404);
});

test('a bad file or id is refused with the reason, and a built-in model stays', async () => {
  const { call, file } = await start();
  for (const [route, content, status, cause] of [
    ['PUT /models/x', file.subarray(0, -9), 400, 'damaged'],
    ['PUT /models/x', gzipSync('{"format":"onnx"}'), 400, 'not a file made by'],
    ['PUT /models/x', Buffer.alloc(33e6), 413, 'limit'],
    ['PUT /models/..%2Fx', file, 400, 'letters'],
    ['PUT /models/open-wideband', file, 409, 'built in'],
    ['DELETE /models/open-wideband', undefined, 409, 'built in'],
  ]) {
    expect((await call(route, content)).body).toMatchObject({ status, detail: expect.stringContaining(cause) });
  }
  expect((await call('GET /models')).body.models).toHaveLength(BUILT_IN_MODELS.length);
});

test.runIf(process.platform === 'linux')(
  'a deleted model serves the session and the job that have it, then leaves the disk',
  async () => {
    const runs = hangingFfmpeg();
    const { call, open, file, dataDir } = await start();
    const expected = (await call('POST /jobs?wait=50&preset=paper&model=open-narrowband', clip(10))).body.result;
    await call('PUT /models/mine', file);
    const ahead = (await call('POST /jobs', 'ID3 and then something for ffmpeg')).body;
    await runs.next();
    const { id } = (await call('POST /jobs?model=mine', clip(10))).body;
    const session = await open('model=mine', { headers: { authorization: 'Bearer a' } });
    await call('DELETE /models/mine');
    const piece = file.subarray(-64);
    expect(await isStored(dataDir, piece)).toBe(true);
    await call(`DELETE /jobs/${ahead.id}`);
    session.send(samplePcm(10));
    for (const result of [(await session.end()).last, (await call(`GET /jobs/${id}?wait=50`)).body.result]) {
      expect(result).toMatchObject({ segments: expected.segments, produced_by: { model: 'mine' } });
    }
    expect(await isStored(dataDir, piece)).toBe(false);
  },
);

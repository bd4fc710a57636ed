import { expect, test } from 'vitest';
import { audioFiles, bareBucket, inCluster, isStored } from '../support/back-end.js';
import { startFileServer } from '../support/file-server.js';
import { caller, clip, form } from '../support/jobs.js';
import { startService } from '../support/service.js';

const SECRET = 'sEcReT0123';
const ALLOWED = { url_allowed_addresses: '127.0.0.1' };
const PATIENTLY = { timeout: 50_000 };

async function start(settings = {}) {
  const service = await startService({ ...ALLOWED, log_level: 'debug', ...settings });
  const call = caller(service.url);
  const submit = (body, headers?) => call('POST /jobs', JSON.stringify(body), headers);
  async function expectNothingLeft(...answers) {
    expect(JSON.stringify([answers, service.logs])).not.toContain(SECRET);
    expect(await isStored(service.dataDir, SECRET)).toBe(false);
    await expect.poll(() => audioFiles(service.dataDir), PATIENTLY).toEqual([]);
  }
  return { ...service, call, submit, expectNothingLeft };
}

const redirect = (response, location) => response.writeHead(302, { location }).end();

test('a url in the query, a form or JSON gives the result of an upload, and its secrets go nowhere', async () => {
  const files = await startFileServer((response) => response.end(clip(3)));
  const hooks = [];
  const receiver = await startFileServer(async (response, request) => {
    hooks.push(Buffer.concat(await request.toArray()).toString());
    response.end();
  });
  const { call, submit, expectNothingLeft } = await start({ webhook_allowed_addresses: '127.0.0.1' });
  const url = `${files.origin.replace('//', `//me:${SECRET}@`)}/calls/my%20call.wav?a=b%2Fc&sig=${SECRET}`;
  const { result } = (await call('POST /jobs?wait=50&speakers=1', clip(3))).body;
  const fields = { url, wait: '50', speakers: '1' };
  const answers = [
    await call(`POST /jobs?${new URLSearchParams(fields)}`),
    await call('POST /jobs', form(...Object.entries(fields), ['file', ''])),
    await call('POST /jobs', new URLSearchParams(fields)),
    await call('POST /jobs?wait=50&speakers=1', `\ufeff${JSON.stringify({ url, speakers: 1, group: null }, null, 2)}`),
    await submit({ url, wait: 50, speakers: 1, webhook_url: receiver.origin }),
  ];
  for (const { body } of answers) expect(body).toMatchObject({ filename: 'my call.wav', result });
  expect(files.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    answers.map(() => [`/calls/my%20call.wav?a=b%2Fc&sig=${SECRET}`, `Basic ${btoa(`me:${SECRET}`)}`]),
  );
  await expect.poll(() => hooks.length, PATIENTLY).toBe(1);
  await expectNothingLeft(hooks, (await call('GET /jobs')).body, ...answers.map(({ body }) => body));
});

test('a bad request is refused with its cause, and without its secret', async () => {
  const { origin, requests } = await startFileServer((response) => response.end());
  const { call, expectNothingLeft } = await start();
  const url = `${origin}/a.wav?sig=${SECRET}`;
  const json = (fields) => JSON.stringify({ url, ...fields });
  for (const [query, body, cause] of [
    ['', json({ url: url.replace('http', 'ftp') }), 'http or https'],
    ['', json({ url: url + 'x'.repeat(8192) }), '8192'],
    ['', json({ url: Array(17).fill(url) }), 'at most 16'],
    ['', json({ speakers: 0 }), 'Option speakers'],
    ['', json({ options: { speakers: 2 } }), 'nested'],
    ['', json({ external_id: 'x'.repeat(600_000) }), 'limit'],
    ['', json({}).slice(0, -1), 'well-formed'],
    ['', `{url: ${url}}`, 'well-formed'],
    ['', JSON.stringify({ audio_url: url }), '"url"'],
    ['', `// A job\n${json({})}`, 'comment'],
    ['', url, '"url"'],
    ['speakers=2', json({ speakers: 3 }), 'twice'],
    [`url=${origin}/a.wav?expires=1&${SECRET}`, undefined, 'percent-encode'],
    [`url=${SECRET}`, undefined, 'http or https'],
    [`url=${encodeURIComponent(url)}`, clip(1), 'both'],
    ['', form(['file', clip(1)], ['url', url]), 'both'],
  ]) {
    const answer = (await call(`POST /jobs?${query}`, body)).body;
    expect(answer).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
    await expectNothingLeft(answer);
  }
  await expectNothingLeft((await call(`POST /jobs%zz?url=${SECRET}`)).body);
  expect([requests, (await call('GET /jobs')).body.jobs]).toEqual([[], []]);
});

test("a private address is refused at once, whatever the webhooks' setting allows", async () => {
  const { origin, requests } = await startFileServer((response) => response.end(clip(1)));
  const { submit } = await start({ url_allowed_addresses: undefined, webhook_allowed_addresses: '127.0.0.1' });
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    const { body } = await submit({ url: origin.replace('127.0.0.1', host) });
    expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('WHOSPOKE_URL_ALLOWED_ADDRESSES') });
  }
  expect(requests).toEqual([]);
});

// Other systems have only one IPv4 address on loopback.
test.runIf(process.platform === 'linux')('each redirect is guarded, and a password stays in its origin', async () => {
  const barred = await startFileServer((response) => response.end(clip(1)), '127.0.0.2');
  const other = await startFileServer((response) => response.end(clip(1)));
  const files = await startFileServer((response, { url }) =>
    redirect(
      response,
      { '/barred': '/1', '/1': barred.origin, '/other': `${files.origin}/2`, '/2': other.origin }[url],
    ),
  );
  const { submit } = await start();
  const origin = files.origin.replace('//', '//me:password@');
  expect((await submit({ url: `${origin}/barred`, wait: 50 })).body.error).toEqual({
    code: 'url_failed',
    message: expect.stringContaining('WHOSPOKE_URL_ALLOWED_ADDRESSES'),
  });
  expect((await submit({ url: `${origin}/other`, wait: 50 })).body.status).toBe('succeeded');
  const hadPassword = ({ requests }) => requests.map(({ headers }) => 'authorization' in headers);
  expect([files, other, barred].map(hadPassword)).toEqual([[true, true, true, true], [false], []]);
});

test('a lasting fault fails the job at the first try, and leaves nothing', async () => {
  const faults = [
    [(response, { url }) => response.writeHead(403, url).end(url), 'url_failed', /403.*expired/],
    [(response) => response.writeHead(404).end(), 'url_failed', /404/],
    [(response) => response.writeHead(206).end(clip(1)), 'url_failed', /206/],
    [(response) => response.setHeader('content-encoding', 'gzip').end('x'), 'url_failed', /Content-Encoding/],
    [(response, { url }) => redirect(response, url), 'url_failed', /more than 10 times/],
    [(response) => redirect(response, `data:,${SECRET}`), 'url_failed', /not an http/],
    [(response) => response.end('<!DOCTYPE html><title>Sign in</title>'), 'invalid_audio', /HTML/],
    [(response) => response.end(), 'invalid_audio', /empty/],
    [(response) => response.writeHead(200, { 'content-length': 1e9 }).flushHeaders(), 'too_large', /100000 bytes/],
    [(response) => response.write(clip(4)), 'too_large', /100000 bytes/],
  ];
  const files = await startFileServer((response, request) => faults[request.url[1]][0](response, request));
  const { submit, expectNothingLeft } = await start({ max_upload_bytes: 100_000 });
  for (const [index, [, code, cause]] of faults.entries()) {
    const { body } = await submit({ url: `${files.origin}/${index}?sig=${SECRET}`, wait: 50 });
    expect(body.error).toEqual({ code, message: expect.stringMatching(cause) });
    await expectNothingLeft(body);
  }
  expect(files.requests).toHaveLength(faults.length + 10);
});

test('a passing fault is tried again', async () => {
  const half = clip(2).subarray(0, 32_000);
  const faults = [
    (response) => response.writeHead(503).end(),
    (response) => response.writeHead(429, { 'retry-after': 'soon' }).end(),
    (response) => response.socket.destroy(),
    (response) => response.writeHead(200, { 'content-length': 64_044 }).write(half, () => response.destroy()),
    (response) => response.write(half),
    (response) => response.socket.write(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), half])),
    () => {},
  ];
  const tried = new Set();
  const files = await startFileServer((response, { url }) => {
    if (tried.has(url)) response.end(clip(2));
    else faults[url[1]](response);
    tried.add(url);
  });
  const { submit, logs, expectNothingLeft } = await start({ idle_timeout: 2 });
  const answers = await Promise.all(
    faults.map((_, index) => submit({ url: `${files.origin}/${index}?sig=${SECRET}`, wait: 50 })),
  );
  expect(answers.map(({ body }) => body.result?.duration)).toEqual(faults.map(() => 2));
  expect(new Set(logs.filter(({ code }) => code === 'url_unavailable').map(({ job }) => job)).size).toBe(faults.length);
  await expectNothingLeft();
});

test.each(['POST /jobs/ID/cancel', 'DELETE /jobs/ID'])(
  'a slow download holds up no job, and %s ends it',
  async (route) => {
    const files = await startFileServer((response) => response.write(clip(1)));
    const { call, submit, dataDir, expectNothingLeft } = await start();
    const { id } = (await submit({ url: `${files.origin}/?sig=${SECRET}` })).body;
    await expect.poll(() => audioFiles(dataDir), PATIENTLY).toHaveLength(1);
    expect((await call('POST /jobs?wait=50', clip(1))).body.status).toBe('succeeded');
    const { body } = await call(`GET /jobs/${id}`);
    expect(body.status).toBe('queued');
    await call(route.replace('ID', id));
    await expect.poll(() => files.requests[0].socket.destroyed, PATIENTLY).toBe(true);
    await expectNothingLeft(body);
  },
);

test('a restart keeps the files that are in, and downloads the rest', async () => {
  const files = await startFileServer((response, _, index) => response[index === 1 ? 'write' : 'end'](clip(2)));
  const first = await start({ worker_timeout: 1 });
  const url = [`${files.origin}/ada.wav?sig=first${SECRET}`, `${files.origin}/bo.wav?sig=second${SECRET}`];
  const { id } = (await first.submit({ url })).body;
  await expect.poll(() => files.requests.length, PATIENTLY).toBe(2);
  expect(await Promise.all(url.map((one) => isStored(first.dataDir, one)))).toEqual([false, true]);
  await first.app.close();
  const { call, expectNothingLeft } = await start({ data_dir: first.dataDir, worker_timeout: 1 });
  const { body } = await call(`GET /jobs/${id}?wait=50`);
  expect(body).toMatchObject({ options: { channel_names: ['ada', 'bo'] }, result: { duration: 2 } });
  expect(files.requests.map(({ url }) => url.split('.')[0])).toEqual(['/ada', '/bo', '/bo']);
  await expectNothingLeft(body, first.logs);
});

test('an Idempotency-Key gives the same job for the same url, which is downloaded once', async () => {
  const { origin, requests } = await startFileServer((response) => response.end(clip(1)));
  const { submit } = await start();
  const send = (query) => submit({ url: `${origin}/file?${query}`, wait: 50 }, { 'idempotency-key': 'once' });
  const [first, again, other] = [await send('id=1'), await send('id=1'), await send('id=2')];
  expect([again.body.id, other.status, requests.length]).toEqual([first.body.id, 422, 1]);
});

if (inCluster)
  test("a bucket's presigned address works, and a forged one does not", async () => {
    const [bucket, key] = [bareBucket(), 'presigned/team call+1.wav'];
    await bucket.putObject(key, clip(4));
    const url = await bucket.getPresignedUrl('GET', key, 600);
    const { submit, dataDir, logs } = await start();
    const { body } = await submit({ url, wait: 50 });
    expect(body).toMatchObject({ filename: 'team call+1.wav', result: { duration: 4 } });
    const signature = new URL(url).searchParams.get('X-Amz-Signature');
    expect([JSON.stringify([body, logs]).includes(signature), await isStored(dataDir, signature)]).toEqual([
      false,
      false,
    ]);
    const forged = await submit({ url: url.replace(signature, '0'.repeat(64)), wait: 50 });
    expect(forged.body.error).toEqual({ code: 'url_failed', message: expect.stringContaining('403') });
  });

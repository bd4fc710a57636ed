import request from 'supertest';
import { expect, test } from 'vitest';
import { startService } from '../support/service.js';

test("serves the pages without a key, under a policy that allows only the service's own files", async () => {
  const { url } = await startService({ api_keys: 'a-long-enough-key-for-a-test' });
  const [page, reference] = [await request(url).get('/').expect(200), await request(url).get('/docs').expect(200)];
  const policy = page.headers['content-security-policy'];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(reference.headers['content-security-policy']).toBe(policy);
  await request(url)
    .get('/assets/main.js')
    .expect(200)
    .expect('content-type', /javascript/);
  await request(url).get('/assets/sample.wav').set('range', 'bytes=0-3').expect(206);
});

test.each(['nothing.js', '..%2Findex.html', '..%2F..%2F..%2Fpackage.json', '%00'])('has no asset %s', async (name) => {
  const { url } = await startService();
  expect((await request(url).get(`/assets/${name}`).expect(404)).body.code).toBe('not_found');
});

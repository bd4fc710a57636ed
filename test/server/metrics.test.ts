import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { caller, clip } from '../support/jobs.js';
import { needs } from '../support/needs.js';
import { hangingFfmpeg } from '../support/processes.js';
import { scratchFolder } from '../support/scratch.js';
import { startService } from '../support/service.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const queries = JSON.parse(read('deploy/grafana-dashboard.json')).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m').replaceAll('$instance', '.*')),
);

/** A session, a refusal and a job. */
async function use({ url, run, open }) {
  await run(Buffer.alloc(6 * 8000, 255), { query: 'encoding=mulaw&sample_rate=8000' });
  await (await open('latency=x')).closed;
  await caller(url)('POST /jobs?wait=50', clip(2));
}

test('every metric that the dashboard, the alerts and the docs name exists, and the docs name all of ours', async () => {
  const service = await startService();
  await use(service);
  const { body } = await service.app.inject('/metrics');
  const families = body.match(/(?<=^# TYPE )\w+/gm);
  const served = [...families, ...body.match(/^\w+/gm)];
  for (const path of ['deploy/grafana-dashboard.json', 'deploy/alerts.yml', 'docs/monitoring.md']) {
    expect(
      read(path)
        .match(/whospoke_\w+\b(?!\*)/g)
        .filter((name) => !served.includes(name)),
    ).toEqual([]);
  }
  const ours = families.filter((name) => !/^whospoke_(process|nodejs)_/.test(name));
  expect(ours.filter((name) => !read('docs/monitoring.md').includes(`\`${name}\``))).toEqual([]);
});

test('label lag is how far the labels trail the audio, and the wait on top', async () => {
  const { open, metric } = await startService();
  const client = await open('encoding=mulaw&sample_rate=8000');
  // Two seconds, which are one turn.
  client.send(Buffer.alloc(16000, 255));
  client.send({ type: 'snapshot' });
  await client.next('result');
  const { to } = client.messages.findLast(({ type }) => type === 'segments');
  const wait = await metric('label_wait_seconds_sum');
  expect(wait).toBeGreaterThan(0);
  expect(await metric('label_lag_seconds_count')).toBe(1);
  expect(await metric('label_lag_seconds_sum')).toBeCloseTo(2 - to + wait, 6);
});

test('requests are counted by their route, so that no caller can add a series', async () => {
  const { url, app } = await startService();
  for (const route of ['GET /jobs/a', 'GET /jobs/b', 'GET /c', 'PATCH /d']) await caller(url)(route);
  expect((await app.inject('/metrics')).body.match(/(?<=^whospoke_http_requests_total).*/gm)).toEqual([
    '{method="GET",route="/jobs/:id",status="404"} 2',
    '{method="other",route="other",status="404"} 2',
  ]);
});

test("the queue's depth and age follow the jobs that wait, and a job's work is counted", async () => {
  const ffmpeg = hangingFfmpeg();
  const { url, metric } = await startService();
  const call = caller(url);
  const { id } = (await call('POST /jobs', 'not a WAV file, so it goes to ffmpeg')).body;
  await ffmpeg.next();
  const waiting = (await call('POST /jobs', clip(2))).body;
  const age = (Date.now() - Date.parse(waiting.created_at)) / 1000;
  expect(await metric('jobs_queued')).toBe(1);
  expect(await metric('job_queue_age_seconds')).toBeGreaterThanOrEqual(age);
  await call(`POST /jobs/${id}/cancel`);
  await call(`GET /jobs/${waiting.id}?wait=50`);
  const names = ['jobs_queued', 'job_queue_age_seconds', 'job_audio_seconds_total', 'job_duration_seconds_count'];
  expect(await Promise.all(names.map(metric))).toEqual([0, 0, 2, 2]);
  expect(await metric('job_processing_seconds_total')).toBeGreaterThan(0);
});

describe.runIf(needs('promtool') && needs('prometheus'))('with Prometheus', () => {
  test('promtool finds nothing to say of the metrics', async () => {
    const service = await startService();
    await use(service);
    const input = (await service.app.inject('/metrics')).body;
    expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  test('a service that has stopped raises an alert, and a worker with a new address does not', () => {
    const up = (labels, values) => ({ series: `up{job="whospoke",${labels}}`, values });
    const summary = 'The service api1 ran within the last day, and has no container running now.';
    const gone = { exp_labels: { service: 'api1', severity: 'critical' }, exp_annotations: { summary } };
    const input_series = [
      up('service="api1",instance="api1:8080"', '1 1 stale'),
      up('service="worker",instance="old"', '1 1 stale'),
      up('service="worker",instance="new"', '_ _ 1x10'),
      up('instance="not under Compose"', '1 1 stale'),
    ];
    const alert_rule_test = [{ eval_time: '10m', alertname: 'WhospokeGone', exp_alerts: [gone] }];
    const cases = { rule_files: ['alerts.yml'], tests: [{ interval: '1m', input_series, alert_rule_test }] };
    const cwd = scratchFolder({ 'cases.yml': JSON.stringify(cases), 'alerts.yml': read('deploy/alerts.yml') });
    const { status, stderr } = spawnSync('promtool', ['test', 'rules', 'cases.yml'], { cwd, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
  });

  test('it scrapes the service, every query of the dashboard has data, and an alert fires', async () => {
    const service = await startService({ max_sessions: 1 });
    const config = read('deploy/prometheus.yml')
      .replaceAll('15s', '500ms')
      .replace('127.0.0.1:8080', new URL(service.url).host);
    const folder = scratchFolder({ 'prometheus.yml': config, 'alerts.yml': read('deploy/alerts.yml') });
    const prometheus = spawn('prometheus', [
      `--config.file=${join(folder, 'prometheus.yml')}`,
      `--storage.tsdb.path=${join(folder, 'data')}`,
      '--web.listen-address=127.0.0.1:0',
    ]);
    const exited = once(prometheus, 'exit');
    onTestFinished(async () => {
      prometheus.kill('SIGKILL');
      await exited;
    });
    let log = '';
    prometheus.stderr.on('data', (text) => (log += text));
    const patiently = { timeout: 30_000, interval: 200 };
    await expect.poll(() => log, patiently).toMatch(/ready to receive/);
    const call = caller(`http://${/"Listening on" address=(\S+)/.exec(log)[1]}`);
    async function ask(query) {
      const { body } = await call('POST /api/v1/query', new URLSearchParams({ query }));
      expect(body).toMatchObject({ status: 'success' });
      return body.data.result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
    }

    await vi.waitUntil(async () => (await ask('up'))[0] === 1, patiently);
    await use(service);
    await (await service.open()).next('ready');
    await (await service.open()).closed;
    await expect.poll(() => ask('whospoke_audio_seconds_total'), patiently).toEqual([expect.closeTo(6)]);
    await expect.poll(() => ask('ALERTS{alertname="WhospokeFull",alertstate="firing"}'), patiently).toEqual([1]);
    for (const query of queries) await expect.poll(() => ask(query), { ...patiently, message: query }).not.toEqual([]);
    const { rules } = (await call('GET /api/v1/rules')).body.data.groups[0];
    expect(rules.filter(({ health }) => health !== 'ok')).toEqual([]);
  });
});

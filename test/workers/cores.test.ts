import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cpuQuota } from '../../src/workers/cores.js';
import { scratchFolder } from '../support/scratch.js';

const version1 = (time) => ({ 'cpu/cpu.cfs_quota_us': `${time}\n`, 'cpu/cpu.cfs_period_us': '100000\n' });

test.each([
  ['a container on cgroup v2', '0::/\n', { 'cpu.max': '150000 100000\n' }, 1.5],
  ['a service in a slice', '0::/a/b\n', { 'a/cpu.max': '50000 100000\n', 'a/b/cpu.max': 'max 100000\n' }, 0.5],
  ['a container on cgroup v1', '4:cpuset:/\n3:cpu,cpuacct:/docker/f00\n0::/\n', version1(200000), 2],
  ['cgroup v1 without one', '1:cpu:/\n', version1(-1), Infinity],
  ['a system without groups', '', {}, Infinity],
])('reads the quota of %s', (_, groups, files, cores) => {
  const root = scratchFolder();
  const mounted = Object.entries(files).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]);
  for (const [path, text] of [['proc/self/cgroup', groups], ...mounted]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(cpuQuota(root)).toBe(cores);
});

import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

/** The cores' worth of time that this process may use, which under a container's quota need not be a whole number. */
export const CORES = Math.min(availableParallelism(), cpuQuota());

/** The tightest quota, in cores, of this process's control group and those above it. Node 20 counts none of them. */
export function cpuQuota(root = '/'): number {
  const read = (...path: string[]) => {
    try {
      return readFileSync(join(root, ...path), 'utf8');
    } catch {
      return '';
    }
  };
  const quotas = [Infinity];
  for (const [, controllers, group] of read('proc/self/cgroup').matchAll(/^\d+:([^:]*):(.*)$/gm)) {
    const isVersion1 = controllers.split(',').includes('cpu');
    if (controllers && !isVersion1) continue;
    const names = group.split('/').filter(Boolean);
    // A container may have its own group mounted as the top one, so that the deeper folders do not exist.
    for (let depth = 0; depth <= names.length; depth++) {
      const folder = join('sys/fs/cgroup', isVersion1 ? 'cpu' : '', ...names.slice(0, depth));
      const [time, period] = isVersion1
        ? [read(folder, 'cpu.cfs_quota_us'), read(folder, 'cpu.cfs_period_us')]
        : read(folder, 'cpu.max').split(' ');
      quotas.push(Number(time) / Number(period));
    }
  }
  // No quota is written as -1 or "max".
  return Math.min(...quotas.filter((quota) => quota > 0));
}

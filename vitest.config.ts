import { defineConfig } from 'vitest/config';
import { postgresProgram } from './bench/cluster-servers.js';
import { needs } from './test/support/needs.js';

/** The time limits only catch a hang, so they leave room for a machine that is very busy. */
const common = { setupFiles: ['test/setup.ts'], testTimeout: 240_000, hookTimeout: 240_000 };

const embedded = { ...common, name: 'embedded', include: ['test/**/*.test.ts'], exclude: ['test/cluster/**'] };

/** The cluster's own tests, and a second run of all that touch the store, on PostgreSQL and S3. */
const cluster = {
  ...common,
  name: 'cluster',
  include: [
    'test/{cluster,jobs}/*.test.ts',
    'test/sessions/recovery.test.ts',
    'test/store/store.test.ts',
    'test/server/{accurate,corrections,job-routes,model-routes,session-routes,speaker-routes,tokens}.test.ts',
  ],
  globalSetup: ['test/support/cluster-setup.ts'],
};

const hasServers = needs(postgresProgram('postgres')) && needs('weed');
if (!hasServers) console.log("Without PostgreSQL and SeaweedFS, the cluster's tests are skipped.");

export default defineConfig({ test: { projects: [{ test: embedded }, ...(hasServers ? [{ test: cluster }] : [])] } });

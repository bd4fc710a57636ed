import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { S3mini } from 's3mini';
import { beforeAll, inject, onTestFinished } from 'vitest';
import { runSql } from '../../bench/cluster-servers.js';
import { joinCluster } from '../../src/server/cluster.js';
import { clusterOf } from '../../src/server/settings/cluster-settings.js';
import { resolveSettings } from '../../src/server/settings/settings.js';
import { isAudioId } from '../../src/store/audio-store.js';
import { openEmbeddedStore } from '../../src/store/store.js';
import { scratchFolder } from './scratch.js';

// A test names its data by a folder. In the cluster project that stands for a database and a prefix in the bucket.

const servers = inject('servers');
export const inCluster = servers !== undefined;

/** The bucket as another program sees it. */
export function bareBucket() {
  const { s3_url: endpoint, s3_access_key_id: accessKeyId, s3_secret_access_key: secretAccessKey } = servers.s3;
  return new S3mini({ endpoint, accessKeyId, secretAccessKey });
}

// A new SeaweedFS holds up writes, which is no part of a test's time.
if (inCluster) beforeAll(async () => void (await bareBucket().putObject('warm', 'x')));

const nameOf = (dataDir) => `t${createHash('sha256').update(dataDir).digest('hex').slice(0, 16)}`;
const created = new Set();

function settingsOf(dataDir: string) {
  if (!inCluster) return { data_dir: dataDir };
  const name = nameOf(dataDir);
  return {
    data_dir: dataDir,
    database_url: servers.postgresUrl.replace(/postgres$/, name),
    ...servers.s3,
    s3_prefix: name,
  };
}

/** The settings that reach a folder's data, which is empty at first. */
export async function backEnd(dataDir = scratchFolder()) {
  if (inCluster && !created.has(dataDir)) {
    created.add(dataDir);
    await runSql(servers.postgresUrl, `create database ${nameOf(dataDir)}`);
    onTestFinished(() => runSql(servers.postgresUrl, `drop database ${nameOf(dataDir)} with (force)`));
  }
  return settingsOf(dataDir);
}

/** A store with no service around it, closed when the running test ends. */
export async function openStore(dataDir = scratchFolder(), settings = {}) {
  const cluster = clusterOf(resolveSettings({ ...(await backEnd(dataDir)), ...settings }));
  const store = cluster ? (await joinCluster(cluster, console)).store : await openEmbeddedStore(dataDir);
  onTestFinished(() => store.close());
  return store;
}

export async function audioFiles(dataDir: string): Promise<string[]> {
  if (!inCluster) return readdirSync(join(dataDir, 'audio'));
  // An upload that is under way has only its receipt.
  const objects = (await bareBucket().listObjects('/', `${nameOf(dataDir)}/`)) ?? [];
  // The listing also reaches into the folders of other clusters.
  const own = objects.filter(({ Key }) => /^\w+\/(whospoke-receipts\/[^/]+\/)?[^/]+$/.test(Key));
  return [...new Set(own.map(({ Key }) => basename(Key)).filter(isAudioId))];
}

/** Whether any file of a data folder holds these bytes or, in a cluster, any row. */
export async function isStored(dataDir: string, content: string | Uint8Array): Promise<boolean> {
  if (inCluster) {
    const schemas = ['whospoke', 'bullmq'].map((schema) => `schema_to_xml('${schema}', true, true, '')::text`);
    const client = `${settingsOf(dataDir).database_url}?options=-cxmlbinary=hex`;
    const [{ dump }] = await runSql(client, `select ${schemas.join(' || ')} as dump`);
    return dump.includes(typeof content === 'string' ? content : Buffer.from(content).toString('hex').toUpperCase());
  }
  return readdirSync(dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .some((entry) => readFileSync(join(entry.parentPath, entry.name)).includes(content));
}

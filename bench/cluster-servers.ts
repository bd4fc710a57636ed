// Real servers for the cluster's tests and benchmark, on loopback and in temporary folders. Linux only.
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { S3mini } from 's3mini';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;
const START_SECONDS = 50;

/** Debian keeps PostgreSQL's servers off the path. */
export function postgresProgram(name: string): string {
  const version = existsSync(DEBIAN_POSTGRES) && readdirSync(DEBIAN_POSTGRES).sort().at(-1);
  return version ? join(DEBIAN_POSTGRES, version, 'bin', name) : name;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Starts a program, and waits until `probe` stops throwing. */
export async function startProgram(
  [program, ...args]: string[],
  options: SpawnOptions,
  probe: () => Promise<unknown>,
): Promise<(signal: NodeJS.Signals) => Promise<void>> {
  const child: ChildProcess = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let lastWords = '';
  child.stderr?.on('data', (text) => (lastWords = (lastWords + text).slice(-2000)));
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  async function stop(signal: NodeJS.Signals): Promise<void> {
    child.kill(signal);
    await exited;
  }
  for (const deadline = Date.now() + 1000 * START_SECONDS; ; await sleep(50)) {
    try {
      await probe();
      return stop;
    } catch (cause) {
      if (child.exitCode === null && Date.now() < deadline) continue;
      await stop('SIGKILL');
      throw new Error(`${program} did not start. ${lastWords}`, { cause });
    }
  }
}

export async function runSql(url: string, text: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Sorts as English does, like most real databases and unlike SQLite. `settings` are such as `fsync=off`. */
export async function startPostgres(...settings: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-postgres-'));
  const options = { cwd: folder, ...(process.getuid?.() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (options.uid) chownSync(folder, NOBODY, NOBODY);
  const password = randomBytes(16).toString('hex');
  writeFileSync(join(folder, 'password'), password);
  const flags = '-D data -U whospoke --pwfile password -A password -N -E UTF8 --locale C';
  execFileSync(postgresProgram('initdb'), `${flags} --locale-provider icu --icu-locale en-US`.split(' '), options);
  const [port] = await freePorts(1);
  const url = `postgres://whospoke:${password}@127.0.0.1:${port}/postgres`;
  const all = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', ...settings];
  const command = [postgresProgram('postgres'), '-D', 'data', ...all.flatMap((setting) => ['-c', setting])];
  const start = () => startProgram(command, options, () => runSql(url.replace(/postgres$/, 'template1'), 'select 1'));
  let stop = await start();
  return {
    url,
    /** With no checkpoint, so that the next start recovers as from a crash. */
    halt: () => stop('SIGQUIT'),
    async resume(): Promise<void> {
      stop = await start();
    },
    async close(): Promise<void> {
      await stop('SIGQUIT');
      rmSync(folder, { recursive: true });
    },
  };
}

/** SeaweedFS with one bucket, and the settings that reach it. In its first 20 seconds, a write may wait. */
export async function startS3() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-s3-'));
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const flags = '-s3 -dir=. -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=100';
  const sockets = ['-s3.port.iceberg=0', '-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock'];
  const addressFlags = [...sockets, ...names.map((name, i) => `-${name}=${ports[i]}`)];
  const [accessKeyId, secretAccessKey] = ['whospoke', randomBytes(16).toString('hex')];
  const endpoint = `http://127.0.0.1:${ports[0]}/audio`;
  const bucket = new S3mini({ endpoint, region: 'us-east-1', accessKeyId, secretAccessKey });
  const env = { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey };
  const stop = await startProgram(
    ['weed', 'server', ...flags.split(' '), ...addressFlags],
    { cwd: folder, env: { ...process.env, ...env } },
    async () => {
      await bucket.createBucket();
      await bucket.putObject('probe', 'x');
      await bucket.deleteObject('probe');
    },
  );
  return {
    folder,
    addressFlags,
    filerPort: ports[names.indexOf('filer.port')],
    /** Leaves the folder as it is. */
    halt: () => stop('SIGKILL'),
    settings: { s3_url: endpoint, s3_access_key_id: accessKeyId, s3_secret_access_key: secretAccessKey },
    async close(): Promise<void> {
      await stop('SIGKILL');
      rmSync(folder, { recursive: true });
      // It has no flag for where these go.
      for (const [i, name] of names.entries())
        rmSync(`/tmp/seaweedfs-${name.split('.')[0]}-grpc-${ports[i]}.sock`, { force: true });
    },
  };
}

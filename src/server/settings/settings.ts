import { isIP } from 'node:net';
import { z } from 'zod';
import { pretrainedSettingsSchema } from '../../pretrained/settings.js';
import { choiceField, integerField, numberField, parseFields, textField } from '../../protocol/fields.js';
import { optionsSchema } from '../../protocol/options.js';
import { recogniserSettingsSchema } from '../../protocol/recogniser.js';
import { CORES } from '../../workers/cores.js';
import { listedOrigins } from '../access/origins.js';

/** One thread reads the sockets, and it cannot feed more workers than this. */
const MOST_DEFAULT_WORKERS = 4;

/** What Kubernetes and Docker's links put in WHOSPOKE_PORT beside a service that is named whospoke. */
const SERVICE_LINK = /^(tcp|udp|sctp):\/\//;

/** The items of a list with commas between them. */
export function listed(list = ''): string[] {
  return list.match(/[^\s,]+/g) ?? [];
}

const isAddressOrRange = (text: string) => isIP(text) > 0 || z.union([z.cidrv4(), z.cidrv6()]).safeParse(text).success;

const addressList = textField(65536)
  .refine((list) => listed(list).every(isAddressOrRange), {
    error: 'must be IP addresses or ranges such as 10.0.0.0/8, with commas between them',
  })
  .optional();

export const settingsSchema = z.strictObject({
  host: textField(255).default('127.0.0.1').describe('The address to listen on; 0.0.0.0 for all.'),
  port: integerField(0, 65535).default(8080).describe('The port to listen on; 0 for any free one.'),
  data_dir: textField(4096).default('whospoke-data').describe('The folder for jobs, models and known speakers.'),
  // Checked by ApiKeys, since an error here would repeat the value.
  api_keys: z
    .string()
    .optional()
    .describe('The API keys, each as owner:key, with commas between them. It is safer to set the variable.'),
  preset: optionsSchema.shape.preset.describe(
    'The preset of requests that name none. With accurate, the server fetches its models at the start.',
  ),
  ...pretrainedSettingsSchema.shape,
  rate_limit: integerField(1, 1e9).default(60_000).describe('The most requests that one owner may make in a minute.'),
  workers: integerField(1, 256)
    .default(Math.min(Math.ceil(CORES), MOST_DEFAULT_WORKERS))
    .describe('Threads for live sessions, and also the jobs that run at once.'),
  max_sessions: integerField(1, 1e6).default(2000).describe('The most live sessions.'),
  max_load: numberField(0.01, 100)
    .default(0.72)
    .describe('New sessions are refused when the threads are busy for this share of the time.'),
  burst_sessions: integerField(1, 1e6)
    .default(510)
    .describe('Sessions that a worker is assumed to serve, until their cost is measured.'),
  idle_timeout: numberField(0.1, 86400)
    .default(60)
    .describe('Seconds without a message that close a session, an upload or a download.'),
  resume_window: numberField(0, 86400).default(60).describe('Seconds that a session waits for a lost client.'),
  session_retention: numberField(0.1, 1e9).default(86400).describe("Seconds that a finished session's result is kept."),
  shutdown_grace: numberField(0, 86400)
    .optional()
    .describe('Seconds that sessions may go on after SIGTERM; by default 5, or 3600 in a cluster.'),
  max_upload_bytes: integerField(1, 1e13).default(16e9).describe('The size of the largest recording that is accepted.'),
  max_queued_jobs: integerField(1, 1e6).default(100_000).describe('The most jobs that one owner may have waiting.'),
  job_retention: numberField(0.1, 1e9)
    .default(7 * 86400)
    .describe('Seconds that a finished job is kept.'),
  webhook_allowed_addresses: addressList.describe(
    'Private addresses or ranges that webhooks may call, with commas between them.',
  ),
  url_allowed_addresses: addressList.describe(
    "Private addresses or ranges that a job's url may reach, with commas between them.",
  ),
  allowed_origins: textField(65536)
    .refine((list) => !listedOrigins(listed(list)).includes(undefined), {
      error: 'must be origins such as https://app.example.com, with commas between them',
    })
    .optional()
    .describe('Web pages that may connect, with commas between them; * for any.'),
  ...recogniserSettingsSchema.shape,
  // The secrets among these are checked with the rest of the cluster's, since an error here would repeat the value.
  database_url: z
    .string()
    .optional()
    .describe("A cluster's PostgreSQL, in place of the data folder. It is safer to set the variable."),
  audio_dir: textField(4096).optional().describe("A folder that all of a cluster's nodes share, for audio."),
  s3_url: z
    .string()
    .optional()
    .describe(
      'A bucket for audio, in place of that folder: https://BUCKET.s3.REGION.amazonaws.com, http://HOST/BUCKET.',
    ),
  s3_prefix: textField(256)
    .regex(/^[\w-][\w./-]*$/, { error: 'must be a path such as whospoke/audio' })
    .optional()
    .describe('The folder within the bucket.'),
  s3_region: textField(64).default('us-east-1').describe("The bucket's region."),
  s3_access_key_id: z.string().optional().describe('The id of a key to the bucket.'),
  s3_secret_access_key: z.string().optional().describe("That key's secret. It is safer to set the variable."),
  node_name: textField(63)
    .regex(/^[a-z0-9-]*$/, { error: 'must be lower-case letters, digits and hyphens' })
    .optional()
    .describe("What a cluster's load balancer calls this node; by default the host's name."),
  worker_timeout: numberField(1, 3600)
    .default(15)
    .describe("Seconds of silence after which a cluster node's work goes to another."),
  log_level: choiceField(['debug', 'info', 'warn', 'error', 'silent'])
    .default('info')
    .describe('How much to log: debug, info, warn, error or silent.'),
});

export type Settings = z.output<typeof settingsSchema>;

const { shape } = settingsSchema;

/** Where a cluster keeps things. */
export const storeSettingsSchema = settingsSchema.pick({
  data_dir: true,
  database_url: true,
  audio_dir: true,
  s3_url: true,
  s3_prefix: true,
  s3_region: true,
  s3_access_key_id: true,
  s3_secret_access_key: true,
});

export const workerSettingsSchema = z.strictObject({
  host: shape.host,
  port: integerField(0, 65535).default(8081).describe('The port for health and metrics; 0 for any free one.'),
  api_keys: shape.api_keys,
  preset: shape.preset.describe('With accurate, the worker fetches its models at the start.'),
  ...pretrainedSettingsSchema.shape,
  workers: integerField(1, 256)
    .default(Math.min(Math.ceil(CORES), 256))
    .describe('The jobs that run at once.'),
  ...storeSettingsSchema.shape,
  data_dir: shape.data_dir.describe('The folder where audio from a bucket lies while it is read.'),
  job_retention: shape.job_retention,
  webhook_allowed_addresses: shape.webhook_allowed_addresses,
  ...recogniserSettingsSchema.shape,
  worker_timeout: shape.worker_timeout,
  log_level: shape.log_level,
});

/**
 * Settings from flags, then from `WHOSPOKE_*` variables, then their defaults. An empty variable is unset. A command
 * that takes only `some` has its own defaults for those, and reads no other variable.
 */
export function resolveSettings(
  flags: object,
  env: NodeJS.ProcessEnv = {},
  some: z.ZodObject = settingsSchema,
): Settings {
  const variables = Object.fromEntries(
    Object.keys(some.shape).map((name) => [name, env[`WHOSPOKE_${name.toUpperCase()}`] || undefined]),
  );
  if (SERVICE_LINK.test(variables.port ?? '')) variables.port = undefined;
  return parseFields(settingsSchema, parseFields(some, { ...variables, ...flags }));
}

import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { WhospokeError } from '../../errors.js';
import type { BucketSettings } from '../../store/s3-audio.js';
import type { Settings } from './settings.js';

export interface Cluster {
  databaseUrl: string;
  /** A shared folder, or a bucket. */
  audio: string | BucketSettings;
  nodeName: string;
  timeoutSeconds: number;
}

/** The cluster that the settings describe, if they describe one. No error repeats a value, which may hold a password. */
export function clusterOf(settings: Settings): Cluster | undefined {
  const { database_url: databaseUrl, audio_dir, s3_url } = settings;
  if (!databaseUrl) {
    if (!audio_dir && !s3_url) return undefined;
    throw invalid(
      `WHOSPOKE_${s3_url ? 'S3_URL' : 'AUDIO_DIR'} is for a cluster, which needs WHOSPOKE_DATABASE_URL too.`,
    );
  }
  // pg also takes a user with no host, for a local socket.
  if (!/^postgres(ql)?:\/\/[^#]*$/.test(databaseUrl) || !isPlainUrl(databaseUrl.replace('@/', '@localhost/'))) {
    const advice = 'Percent-encode any / ? or # in the password.';
    throw invalid(`WHOSPOKE_DATABASE_URL must be like postgres://USER:PASSWORD@HOST:5432/DATABASE. ${advice}`);
  }
  if (Boolean(audio_dir) === Boolean(s3_url)) {
    const choice = 'Set either WHOSPOKE_S3_URL or, for a shared folder, WHOSPOKE_AUDIO_DIR.';
    throw invalid(`With WHOSPOKE_DATABASE_URL, the nodes need one place for audio that all of them reach. ${choice}`);
  }
  return {
    databaseUrl,
    audio: audio_dir ? resolve(audio_dir) : bucketOf(settings),
    nodeName:
      settings.node_name ??
      hostname()
        .toLowerCase()
        .split('.')[0]
        .replace(/[^a-z0-9]/g, '-')
        .slice(0, 63),
    timeoutSeconds: settings.worker_timeout,
  };
}

/** A slash or a question mark in a password ends the host early, and an error would then name a part of it as the host. */
function isPlainUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { username, pathname, searchParams } = new URL(text);
  return username !== '' || ![pathname, ...searchParams.keys()].join().includes('@');
}

function bucketOf(settings: Settings): BucketSettings {
  const {
    s3_url = '',
    s3_prefix = '',
    s3_access_key_id: accessKeyId,
    s3_secret_access_key: secretAccessKey,
  } = settings;
  const url = s3_url.replace(/\/$/, '');
  if (!/^https?:\/\/[^/@?#]+(\/[^/@?#]+)?$/.test(url) || !URL.canParse(url)) {
    const forms = 'https://BUCKET.s3.REGION.amazonaws.com or http://HOST:PORT/BUCKET';
    throw invalid(`WHOSPOKE_S3_URL must be a bucket's address, like ${forms}. A folder goes in WHOSPOKE_S3_PREFIX.`);
  }
  if (!accessKeyId || !secretAccessKey) {
    throw invalid('WHOSPOKE_S3_URL needs WHOSPOKE_S3_ACCESS_KEY_ID and WHOSPOKE_S3_SECRET_ACCESS_KEY.');
  }
  return {
    url,
    prefix: s3_prefix.replace(/([^/])$/, '$1/'),
    region: settings.s3_region,
    accessKeyId,
    secretAccessKey,
    maxBytes: settings.max_upload_bytes,
    scratch: join(resolve(settings.data_dir), 'downloads'),
  };
}

function invalid(message: string): WhospokeError {
  return new WhospokeError('invalid_option', message);
}

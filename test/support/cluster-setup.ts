import { startPostgres, startS3 } from '../../bench/cluster-servers.js';

/** Starts the servers that all the tests of the cluster project share. */
export default async function setUp({ provide }) {
  const postgres = await startPostgres('fsync=off', 'max_connections=300');
  const s3 = await startS3().catch(async (error) => {
    await postgres.close();
    throw error;
  });
  provide('servers', { postgresUrl: postgres.url, s3: s3.settings });
  return () => Promise.all([postgres.close(), s3.close()]);
}

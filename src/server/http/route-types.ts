import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Jobs } from '../../jobs/jobs.js';
import type { NetworksOnDemand } from '../../pretrained/on-demand.js';
import type { Sessions } from '../../sessions/sessions.js';
import type { Resolver } from '../../store/resolver.js';
import type { Store } from '../../store/store.js';
import type { TaskRunner } from '../../workers/task-runner.js';
import type { Access } from '../access/access.js';
import type { Metrics } from '../monitoring/metrics.js';
import type { UploadLimits } from './uploads.js';

/** What the routes work with. */
export interface Services {
  store: Store;
  resolver: Resolver;
  networks: NetworksOnDemand;
  jobs: Jobs;
  sessions: Sessions;
  access: Access;
  metrics: Metrics;
  runner: TaskRunner;
  limits: UploadLimits;
}

/** The app, with each route's request and reply typed by its schemas. */
export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

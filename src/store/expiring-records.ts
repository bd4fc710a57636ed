import type { ExpressionBuilder } from 'kysely';
import type { Database, JobRow, Tables } from './tables.js';

export type Delivery = Pick<JobRow, 'webhook_status' | 'webhook_attempts' | 'webhook_due_at' | 'webhook_error_json'>;

/** Erasing more at once would keep other queries waiting. */
const EXPIRY_BATCH = 200;

/** Whether a record's time is up. One whose webhook is still being tried is kept until the tries end. */
export function isExpired(eb: ExpressionBuilder<Tables, 'jobs' | 'sessions'>) {
  const noWebhookDue = eb('webhook_status', 'is', null)
    .or('webhook_status', '!=', 'pending')
    .or('webhook_due_at', 'is', null);
  return eb('expires_at', '<=', Date.now()).and(noWebhookDue);
}

export function webhookOf(row: Delivery & Pick<JobRow, 'webhook_url'>) {
  const { webhook_url: url, webhook_status: status, webhook_attempts: attempts, webhook_error_json: error } = row;
  return url && status ? { url, status, attempts, last_error: error ? JSON.parse(error) : undefined } : undefined;
}

/** The queries that jobs and sessions share: both may have a webhook, and both expire. */
export class ExpiringRecords {
  constructor(
    protected readonly db: Database,
    private readonly table: 'jobs' | 'sessions',
  ) {}

  async ownerOf(id: string): Promise<string | undefined> {
    return (await this.db.selectFrom(this.table).select('owner').where('id', '=', id).executeTakeFirst())?.owner;
  }

  async recordDelivery(id: string, delivery: Delivery): Promise<void> {
    await this.db.updateTable(this.table).set(delivery).where('id', '=', id).execute();
  }

  /** The soonest due first. */
  undelivered(limit: number): Promise<{ id: string; dueAt: number }[]> {
    return this.db
      .selectFrom(this.table)
      .select(['id', 'webhook_due_at as dueAt'])
      .where('webhook_status', '=', 'pending')
      .where('webhook_due_at', 'is not', null)
      .orderBy('webhook_due_at')
      .limit(limit)
      .$narrowType<{ dueAt: number }>()
      .execute();
  }

  async eraseExpired(): Promise<void> {
    const expired = this.db.selectFrom(this.table).select('id').where(isExpired);
    const batch = this.db.deleteFrom(this.table).where('id', 'in', expired.limit(EXPIRY_BATCH));
    while ((await batch.executeTakeFirst()).numDeletedRows > 0);
  }
}

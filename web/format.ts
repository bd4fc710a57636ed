import { type Job, WhospokeError } from '../src/client/index.js';
import { explain } from './messages.js';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function withoutExtension(filename: string): string {
  return filename.replace(/(?<=.)\.[^.]*$/, '');
}

/** Whether a person would take the two for one name. */
export function isSameName(a: string, b: string): boolean {
  return a.localeCompare(b, 'en', { sensitivity: 'accent' }) === 0;
}

export function jobName({ filename, external_id, id }: Job): string {
  return filename ?? external_id ?? id;
}

/** How far a job has come, or why it has no result. It is empty once the job has succeeded. */
export function stateOf({ status, progress, error }: Job): string {
  return {
    queued: 'Waiting for its turn',
    running: `${Math.round(100 * progress)}% done`,
    succeeded: '',
    failed: `Failed: ${error && explain(new WhospokeError(error.code, error.message))}`,
    canceled: 'Canceled',
  }[status];
}

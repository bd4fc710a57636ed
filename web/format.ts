import type { Job } from '../src/client/index.js';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function speakerName({ id, name }: { id: string; name?: string }): string {
  return name ?? id.replace(/^s0*(?=\d+$)/, 'Speaker ');
}

export function withoutExtension(filename: string): string {
  return filename.replace(/(?<=.)\.[^.]*$/, '');
}

export function jobName({ filename, external_id, id }: Job): string {
  return filename ?? external_id ?? id;
}

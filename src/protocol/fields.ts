import { z } from 'zod';
import { WhospokeError } from '../errors.js';

// Options arrive typed from the library and as text from query strings and flags; these fields take both.

export function numberField(min: number, max: number) {
  const error = `must be a number from ${min} to ${max}`;
  return z.preprocess(textToNumber, z.number({ error }).min(min, { error }).max(max, { error }));
}

export function integerField(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(textToNumber, z.int({ error }).min(min, { error }).max(max, { error }));
}

export function booleanField() {
  const textToBoolean = (value: boolean | string) => z.stringbool().safeParse(value).data ?? value;
  return z.preprocess(textToBoolean, z.boolean({ error: 'must be true or false' }));
}

export function choiceField<const Choices extends readonly [string, ...string[]]>(choices: Choices) {
  return z.enum(choices, { error: `must be one of ${choices.join(', ')}` });
}

export function textField(maxLength: number) {
  const error = `must be text of 1 to ${maxLength} characters`;
  return z.string({ error }).min(1, { error }).max(maxLength, { error });
}

/** A list, or one text with commas between its items. */
export function listField(maxItems: number, maxLength: number) {
  const error = `must be 1 to ${maxItems} names with commas between them, each of 1 to ${maxLength} characters`;
  const textToList = (value: string | string[]) => (typeof value === 'string' ? value.split(',') : value);
  const item = z
    .string({ error })
    .trim()
    .max(maxLength, { error })
    .regex(/^[^,]+$/, { error });
  return z.preprocess(textToList, z.array(item, { error }).min(1, { error }).max(maxItems, { error }));
}

/** A number, or one word that stands in for one. */
export function numberOrWordField<const Word extends string>(min: number, max: number, word: Word) {
  const error = `must be a number from ${min} to ${max}, or ${word}`;
  const number = z.number().min(min, { error }).max(max, { error });
  const read = (value: number | string) => (value === word ? value : textToNumber(value));
  return z.preprocess(read, z.union([number, z.literal(word)], { error }));
}

function textToNumber(value: number | string): number | string {
  return typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
}

/** Parses an object of options, or throws an error that names the first bad one. */
export function parseFields<Schema extends z.ZodType>(schema: Schema, input: object): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue.code === 'unrecognized_keys') {
    throw new WhospokeError('invalid_option', `Unknown option ${JSON.stringify(issue.keys[0])}.`);
  }
  const name = String(issue.path[0]);
  const given = JSON.stringify(Reflect.get(input, name))?.slice(0, 80);
  throw new WhospokeError('invalid_option', `Option ${name} ${issue.message}, not ${given}.`);
}

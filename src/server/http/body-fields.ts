import { WhospokeError } from '../../errors.js';
import { addField, FIELD_BYTES, MAX_FIELDS } from './uploads.js';

/** The parameters of a query, with those of a body that holds no file. No error quotes the body, which may hold secrets. */
export async function readFields(
  body: AsyncIterable<Buffer>,
  format: 'JSON' | 'a URL-encoded form',
  query: object,
): Promise<Record<string, unknown>> {
  const invalid = (fault: string) => new WhospokeError('invalid_request', `The body is ${format}, and ${fault}.`);
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of body) {
    size += piece.length;
    if (size > FIELD_BYTES.all) throw invalid(`is longer than the limit of ${FIELD_BYTES.all} bytes`);
    pieces.push(piece);
  }
  const text = Buffer.concat(pieces).toString().trim();
  const entries = format === 'JSON' ? entriesOfJson(text) : [...new URLSearchParams(text)];
  if (!entries) throw invalid('is not a well-formed object');
  if (entries.length > MAX_FIELDS) throw invalid(`has more than ${MAX_FIELDS} fields`);
  const fields = new Map<string, unknown>(Object.entries(query));
  for (const [name, value] of entries) {
    // Many clients write an option that is not set as null.
    if (value === null) continue;
    if ([value].flat().some((item) => typeof item === 'object'))
      throw invalid(`its field ${JSON.stringify(name).slice(0, 80)} is nested. Put each option at the top`);
    addField(fields, name, value);
  }
  return Object.fromEntries(fields);
}

function entriesOfJson(text: string): [string, unknown][] | undefined {
  try {
    return text.startsWith('{') ? Object.entries(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

import { z } from 'zod';
import { MODEL_KINDS, type ModelKind } from './options.js';

export const modelIdSchema = z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/, {
  error: 'must be up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit',
});

export const modelInfoSchema = z
  .object({
    id: z.string(),
    built_in: z.boolean(),
    kind: z.enum(Object.keys(MODEL_KINDS) as ModelKind[]).describe('The method that it serves.'),
    bytes: z.int(),
    sha256: z.string().describe('Of its file.'),
    card: z.object({ data: z.string(), credits: z.string(), command: z.string(), version: z.string() }),
  })
  .describe('A model, and where it came from.');

export type ModelInfo = z.infer<typeof modelInfoSchema>;

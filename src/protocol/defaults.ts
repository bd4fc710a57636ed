import { z } from 'zod';
import { optionsSchema } from './options.js';

export const defaultsSchema = z
  .object({
    preset: optionsSchema.shape.preset.unwrap(),
    can_transcribe: z.boolean().describe('Whether a recogniser is set, which transcribe=true needs.'),
  })
  .describe('What a request gets if it does not say, and what it may ask for.');

export type Defaults = z.infer<typeof defaultsSchema>;

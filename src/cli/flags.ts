import { type Command, Option } from 'commander';
import { z } from 'zod';

/**
 * Gives a command a `--kebab-case` flag for each field of a schema. A boolean's flag also takes `true` or `false`. The help
 * leaves out the `unlisted` fields.
 */
export function addFlags(command: Command, schema: z.ZodObject, unlisted: string[] = []): Command {
  for (const [name, field] of Object.entries(schema.shape)) {
    const { type, description, default: fallback } = z.toJSONSchema(field);
    const help = fallback === undefined ? description : `${description} (default: ${fallback})`;
    const option = new Option(`${flagOf(name)} ${type === 'boolean' ? '[true|false]' : '<value>'}`, help);
    command.addOption(option.hideHelp(unlisted.includes(name)));
  }
  return command;
}

/** The values that the user gave for a schema's flags, under the schema's names. */
export function readFlags(command: Command, schema: z.ZodObject): Record<string, unknown> {
  const values = Object.keys(schema.shape).map((name) => [
    name,
    command.getOptionValue(new Option(flagOf(name)).attributeName()),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

function flagOf(name: string): string {
  return `--${name.replaceAll('_', '-')}`;
}

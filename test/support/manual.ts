import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function readPage(page: string): string {
  return readFileSync(join(root, page), 'utf8');
}

/** The fenced blocks of one language, each with the number of lines that come before its code. */
export function blocksOf(text: string, language: string) {
  return [...text.matchAll(/^ *```(\w*)\n([\s\S]*?)^ *```/gm)]
    .filter((block) => block[1] === language)
    .map(({ 2: code, index }) => ({ code, line: text.slice(0, index).split('\n').length }));
}

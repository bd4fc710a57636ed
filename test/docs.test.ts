import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { errorCodes } from '../src/errors.js';
import { fileOptionsSchema } from '../src/protocol/options.js';
import { settingsSchema } from '../src/server/settings/settings.js';
import { blocksOf, pages, readPage, root } from './support/manual.js';
import { scratchFolder } from './support/scratch.js';

/** Each example as a module of its own, on the lines that it has in its page, so that an error points there. */
function examplesOf(page: string): [name: string, code: string][] {
  return blocksOf(readPage(page), 'ts').map(({ code, line }, i) => [
    `${page.replace('/', '-')}.${i}.mts`,
    '\n'.repeat(line) + code,
  ]);
}

function proseOf(page: string): string {
  return readPage(page).replace(/^```[\s\S]*?^```/gm, '');
}

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  const headings = proseOf(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page: string) {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test('every link in the manual leads to a file and a heading that exist', () => {
  const links = pages.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(100);
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  const targets = linksOf('README.md').map(({ target }) => target);
  expect(pages.filter((page) => !targets.includes(page))).toEqual(['README.md']);
});

/** The rows of a page's first table, as lists of cells. */
function tableOf(page: string): string[][] {
  const [table] = readPage(page).match(/(^\|.*\n)+/m);
  const rows = table.trimEnd().split('\n').slice(2);
  return rows.map((row) => row.match(/(?<=\|)[^|]+/g).map((cell) => cell.trim()));
}

function namesIn(cell: string): string[] {
  return cell.match(/\w+(?=`)/g);
}

test('the table of options names real options', () => {
  const names = tableOf('docs/presets.md').flatMap(([cell]) => namesIn(cell));
  expect(names).toContain('max_speakers');
  expect(names.filter((name) => !(name in fileOptionsSchema.shape))).toEqual([]);
});

test('every variable that the manual names is a setting', () => {
  const settings = Object.keys(settingsSchema.shape).map((name) => `WHOSPOKE_${name.toUpperCase()}`);
  const ofClients = ['WHOSPOKE_API_KEY', 'WHOSPOKE_URL'];
  const named = pages.flatMap((page) => readPage(page).match(/WHOSPOKE_\w+/g) ?? []);
  expect(named).toContain('WHOSPOKE_DATA_DIR');
  expect(named.filter((name) => ![...settings, ...ofClients].includes(name))).toEqual([]);
});

test('the table of errors gives their real statuses and close codes', () => {
  const rows = tableOf('docs/errors.md').flatMap(([status, close, names]) =>
    namesIn(names).map((name) => ({ name, status: Number(status), close: Number(close) })),
  );
  for (const { name, status, close } of rows)
    expect(errorCodes[name], name).toMatchObject({ ...(status && { status }), ...(close && { close }) });
  const special = Object.keys(errorCodes).filter((name) => ![4400, 1011].includes(errorCodes[name].close));
  expect(rows.filter(({ close }) => close).map(({ name }) => name)).toEqual(
    expect.arrayContaining([...special, 'invalid_option', 'internal_error', 'interrupted']),
  );
});

test("the docs' TypeScript examples type-check against the built package, and a wrong one would not", () => {
  const project = scratchFolder();
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/whospoke'));
  for (const name of ['@types', 'standardwebhooks'])
    symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
  const examples = pages.flatMap(examplesOf);
  expect(examples.length).toBeGreaterThan(2);
  const wrong = ['wrong.mts', "import { createDiarizer } from 'whospoke'; createDiarizer({ mode: 'radio' });"];
  for (const [name, code] of [...examples, wrong]) writeFileSync(join(project, name), code);
  const config = { extends: join(root, 'tsconfig.json'), include: ['*.mts'] };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));
  const { stdout } = spawnSync(join(root, 'node_modules/.bin/tsc'), ['--pretty', 'false'], {
    cwd: project,
    encoding: 'utf8',
  });
  expect(stdout.match(/^.*error TS.*/gm)).toEqual([expect.stringMatching(/^wrong\.mts.*"radio"/)]);
});

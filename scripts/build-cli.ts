// Bundles `whospoke diarize` in the place of its compiled module. Loading its 260 files one by one takes as long as
// diarizing two minutes of audio.
import { copyFile, readdir, readFile, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';

/** As deep as the modules that it holds, so that their paths to the models and the kernels stay right. */
const OUT = 'dist/cli';
const CHUNKS = 'diarize.part-';

const { dependencies } = JSON.parse(await readFile('package.json', 'utf8'));

/** main.js must know an error by its class, and version.js lies at another depth. */
const sharedWithMain: Plugin = {
  name: 'shared-with-main',
  setup: ({ onResolve }) =>
    onResolve({ filter: /\.\.\/(errors|version)\.js$/ }, ({ path, importer }) =>
      importer.startsWith(resolve('src')) ? { path: path.replace(/^(\.\.\/)+/, '../'), external: true } : undefined,
    ),
};

/** esbuild leaves out what is not used of a namespace, such as zod's 60 languages, only if it is imported as one. */
const zodAsNamespace: Plugin = {
  name: 'zod-as-namespace',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    })),
};

for (const name of await readdir(OUT)) if (name.startsWith(CHUNKS)) await rm(`${OUT}/${name}`);
await build({
  entryPoints: ['src/cli/diarize.ts'],
  outdir: OUT,
  chunkNames: `${CHUNKS}[hash]`,
  bundle: true,
  splitting: true,
  external: [...Object.keys(dependencies).filter((name) => name !== 'zod'), 'onnxruntime-node'],
  plugins: [sharedWithMain, zodAsNamespace],
  platform: 'node',
  format: 'esm',
  target: 'es2023',
  logLevel: 'warning',
});
await copyFile('node_modules/zod/LICENSE', `${OUT}/${CHUNKS}zod-licence.txt`);

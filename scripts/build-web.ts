// Bundles the console and the API reference into dist/web, so that their libraries need not be installed with us.
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build, type Plugin } from 'esbuild';
import { microphoneWorklet } from '../src/client/microphone-worklet.js';

const OUT = 'dist/web';
const SWAGGER_UI = 'node_modules/@fastify/swagger-ui/static';
const BUNDLED = ['preact', 'mediabunny', 'p-limit', 'yocto-queue'];

/** The console shares modules with the service, and uses none of their functions that need Node. */
const withoutNode: Plugin = {
  name: 'without-node',
  setup: ({ onResolve }) => onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

await rm(OUT, { recursive: true, force: true });
await mkdir(`${OUT}/assets`, { recursive: true });
await build({
  entryPoints: ['web/main.tsx', 'web/reference.ts', 'web/console.css', 'web/icon.svg'],
  loader: { '.svg': 'copy' },
  outdir: `${OUT}/assets`,
  bundle: true,
  plugins: [withoutNode],
  minify: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});
for (const name of ['index.html', 'reference.html']) await copyFile(`web/${name}`, `${OUT}/${name}`);
for (const name of ['swagger-ui-bundle.js', 'swagger-ui.css']) {
  await copyFile(`${SWAGGER_UI}/${name}`, `${OUT}/assets/${name}`);
}
await writeFile(`${OUT}/assets/microphone-worklet.js`, microphoneWorklet);

const notices = [
  'Swagger UI\n\nCopyright SmartBear Software Inc. Licensed under https://www.apache.org/licenses/LICENSE-2.0\n',
];
for (const name of BUNDLED) {
  const licence = (await readdir(`node_modules/${name}`)).find((file) => /^licen[cs]e/i.test(file));
  const text = await readFile(`node_modules/${name}/${licence}`, 'utf8');
  notices.push(`${name} (its source is the npm package of that name)\n\n${text}`);
}
await writeFile(`${OUT}/assets/licences.txt`, notices.join('\n----\n\n'));

import { createRequire } from 'node:module';
import { WhospokeError } from '../errors.js';

/** Says how to install onnxruntime-node if it is missing. Only the inference processes load it. */
export function requireRuntime(): void {
  try {
    createRequire(import.meta.url).resolve('onnxruntime-node');
  } catch {
    throw new WhospokeError(
      'runtime_missing',
      'The accurate preset needs the package onnxruntime-node. Run "npm install --ignore-scripts onnxruntime-node" ' +
        'where you installed whospoke, with --global if you installed it that way. The tuned preset works without it.',
    );
  }
}

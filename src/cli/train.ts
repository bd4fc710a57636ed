import { rm, writeFile } from 'node:fs/promises';
import { Command } from 'commander';
import { WhospokeError } from '../errors.js';
import { assertFile } from '../file-faults.js';
import type { Weights } from '../models/model.js';
import type { Recording } from '../training/manifest.js';
import { resolveTraining, type TrainingSettings, trainingSchema } from '../training/settings.js';
import type { TunedTraining } from '../training/tuned/train.js';
import { version } from '../version.js';
import { addFlags, readFlags } from './flags.js';
import { prepareFile } from './outputs.js';
import { withProgress } from './progress.js';

export function trainCommand(): Command {
  const command = new Command('train')
    .description('Build a model file from labelled recordings.')
    .argument('<manifest...>', 'A CSV file with the columns path, label and speaker.')
    .requiredOption('--out <file>', 'The model file to write.')
    .addHelpText(
      'after',
      '\nA label is male, female, speech (of unknown gender), garbage (music or noise)' +
        '\nor room (an impulse response). A manifest needs male, female and garbage.',
    );
  return addFlags(command, trainingSchema).action(async (manifests: string[], { out }: { out: string }) => {
    const settings = resolveTraining(readFlags(command, trainingSchema));
    const { readManifest } = await import('../training/manifest.js');
    const { encodeModel } = await import('../models/model-file.js');
    for (const manifest of manifests) await assertFile(manifest);
    const recordings = (await Promise.all(manifests.map(readManifest))).flat();
    await prepareFile(out);

    const checkpoints = { vad: `${out}.vad.checkpoint`, embedding: `${out}.embedding.checkpoint` };
    const weights = await train(recordings, settings, checkpoints);
    const speech = recordings.filter(({ label }) => label !== 'garbage' && label !== 'room');
    const garbage = recordings.filter(({ label }) => label === 'garbage');
    const speakers = new Set(speech.map(({ speaker, path }) => speaker || path));
    const data = `${speech.length} recordings of ${speakers.size} speakers, and ${garbage.length} of garbage`;
    const { credits = '', ...chosen } = settings;
    const flags = Object.entries(chosen).map(([name, value]) => `--${name} ${value}`);
    const again = ['whospoke train', ...manifests, '--out', out, ...flags].join(' ');
    await writeFile(out, encodeModel(weights, { data, credits, command: again, version }));
    await Promise.all(Object.values(checkpoints).map((path) => rm(path, { force: true })));
    console.error(`Wrote ${out}, from ${data}.`);
  });
}

async function train(
  recordings: Recording[],
  settings: TrainingSettings,
  checkpoints: TunedTraining['checkpoints'],
): Promise<Weights> {
  if (settings.preset === 'paper') {
    const { fitOpenPaper, sampleFrames } = await import('../training/open-paper.js');
    const sample = await withProgress((report) => sampleFrames(recordings, settings.band, settings.seed, report));
    return withProgress(async (report) => fitOpenPaper(sample, settings.mixtures, settings.seed, report));
  }
  const { loadCorpus } = await import('../training/tuned/corpus.js');
  const { trainTuned } = await import('../training/tuned/train.js');
  const { loadModel } = await import('../models/load.js');
  const start = settings.from === undefined ? undefined : await loadModel(settings.from);
  if (start && start.kind !== 'tuned')
    throw new WhospokeError(
      'invalid_option',
      `Model ${start.id} is for preset=paper, and has no networks to start from.`,
    );
  const corpus = await withProgress((report) => loadCorpus(recordings, report));
  return withProgress((report, print) =>
    trainTuned(corpus, { ...settings, start, checkpoints }, report, (line) => print(process.stderr, `${line}\n`)),
  );
}

import { parse, posix } from 'node:path';
import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { numberField, parseFields } from '../protocol/fields.js';
import { readRttm, rttmName } from '../timeline/rttm.js';
import { type Score, scoreRecording } from '../timeline/score.js';
import type { Segment, Span } from '../timeline/segment.js';
import { parseUem } from '../timeline/uem.js';
import { type AnnotationFile, readAnnotations } from './annotation-files.js';

const flagsSchema = z.object({ collar: numberField(0, 60), uem: z.string().optional(), skipOverlap: z.boolean() });

export interface ScoreReport {
  collar: number;
  skipOverlap: boolean;
  scores: Map<string, Score>;
  /** Scored, as missed speech. */
  withoutHypothesis: string[];
  /** Not scored. */
  withoutReference: string[];
  /** Not scored. */
  withoutUem: string[];
}

/** Pairs the recordings of two RTTM files or folders by name, and scores each pair. */
export async function scoreFiles(referencePath: string, hypothesisPath: string, flags: object): Promise<ScoreReport> {
  const { collar, uem: uemPath, skipOverlap } = parseFields(flagsSchema, flags);
  const referenceFiles = await readAnnotations(referencePath, '.rttm', readRttm);
  const hypothesisFiles = await readAnnotations(hypothesisPath, '.rttm', readRttm);
  if (referenceFiles.length === 0) throw new WhospokeError('not_found', `${referencePath} holds no .rttm file.`);
  const uems = uemPath === undefined ? undefined : await readUems(uemPath);
  nameEmptyFiles(referenceFiles, hypothesisFiles);
  nameEmptyFiles(hypothesisFiles, referenceFiles);
  const repeated = new Set([referenceFiles, hypothesisFiles].flatMap(repeatedNames));
  const references = byRecording(referenceFiles, repeated);
  const hypotheses = byRecording(hypothesisFiles, repeated);

  const scores = new Map<string, Score>();
  const withoutUem = [];
  for (const [key, { name, segments }] of [...references].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const uem = uems?.get(key) ?? uems?.get(name);
    if (uems && !uem) withoutUem.push(key);
    else scores.set(key, scoreRecording(segments, hypotheses.get(key)?.segments ?? [], { collar, uem, skipOverlap }));
  }
  if (scores.size === 0) {
    const message = `${uemPath} lists none of the reference's recordings, such as ${withoutUem[0]}.`;
    throw new WhospokeError('invalid_annotation', message);
  }
  const withoutHypothesis = [...scores.keys()].filter((key) => !hypotheses.has(key));
  const withoutReference = [...hypotheses.keys()].filter((key) => !references.has(key));
  return { collar, skipOverlap, scores, withoutHypothesis, withoutReference, withoutUem };
}

/** Like md-eval, this finds a recording that the UEM names by its audio file. */
async function readUems(path: string): Promise<Map<string, Span[]>> {
  const listed = (await readAnnotations(path, '.uem', parseUem)).flatMap((file) => [...file.recordings]);
  const uems = new Map<string, Span[]>();
  for (const [name, spans] of listed) uems.set(name, spans.concat(uems.get(name) ?? []));
  for (const [name, spans] of [...uems]) {
    const stem = /([^/]+)\.[a-z]\w{1,3}$/i.exec(name)?.[1];
    if (stem && !uems.has(stem)) uems.set(stem, spans);
  }
  return uems;
}

/**
 * An empty RTTM is a recording with no speech, and has no line to name it. It stands for the recordings of the file
 * it is compared with when the user named just those two, and otherwise for the one that its file is named after.
 */
function nameEmptyFiles(files: AnnotationFile<Iterable<Segment>>[], others: AnnotationFile<Iterable<Segment>>[]): void {
  const paired = [files, others].every((side) => side.length === 1 && side[0].named) ? others[0].recordings : new Map();
  for (const { path, recordings } of files.filter((file) => file.recordings.size === 0)) {
    for (const name of paired.size > 0 ? paired.keys() : [rttmName(parse(path).name)]) recordings.set(name, []);
  }
}

function repeatedNames(files: AnnotationFile<Iterable<Segment>>[]): string[] {
  const names = files.flatMap((file) => [...file.recordings.keys()]).sort();
  return names.filter((name, index) => name === names[index + 1]);
}

/** A name that several files use is told apart by its folder, which `diarize --out` mirrors. */
function byRecording(files: AnnotationFile<Iterable<Segment>>[], repeated: Set<string>) {
  const found = new Map<string, { name: string; path: string; segments: Iterable<Segment> }>();
  for (const { path, folder, recordings } of files) {
    for (const [name, segments] of recordings) {
      const key = repeated.has(name) ? posix.join(folder, name) : name;
      const earlier = found.get(key);
      if (earlier) {
        throw new WhospokeError('invalid_annotation', `Recording ${name} is in both ${earlier.path} and ${path}.`);
      }
      found.set(key, { name, path, segments });
    }
  }
  return found;
}

import type { Settings } from '../../models/settings.js';
import type { Assigned } from '../tuned/assignment.js';
import type { Cluster } from '../tuned/cluster.js';
import { LOCAL_SPEAKERS, type Segmentation, type Window } from './segmentation.js';

/** Speech that both the clustering and one window take for one person's. */
interface Candidate {
  cluster: Cluster;
  window: Window;
  local: number;
  parts: Assigned[];
  seconds: number;
}

const secondsOf = ({ start, end }: Assigned): number => end - start;

/**
 * Chooses what the large speaker model should hear of `subsegments`. A cluster gets more as it grows, but ever less of
 * what it adds. Speech that a window takes for a second person within a cluster is heard in any case.
 */
export function chooseProbes(subsegments: Assigned[], segmentation: Segmentation, settings: Settings): Assigned[][] {
  const probes: Assigned[][] = [];
  const candidates = candidatesIn(subsegments, segmentation, settings);
  const added = new Map<Cluster, number>();
  const pieces = candidates.flatMap((candidate) => {
    const isDoubted = candidates.some(
      ({ cluster, window, seconds }) =>
        cluster === candidate.cluster && window === candidate.window && seconds > candidate.seconds,
    );
    const unheard = candidate.parts.filter(({ probe }) => !probe);
    return cut(unheard, settings.probeSeconds).map((piece) => ({
      ...piece,
      cluster: candidate.cluster,
      isDoubted: isDoubted && unheard.length === candidate.parts.length,
    }));
  });
  for (const { cluster, parts, seconds, isDoubted } of pieces.sort((a, b) => b.seconds - a.seconds)) {
    const heard = cluster.askedWeight + (added.get(cluster) ?? 0);
    const wanted = settings.probeBudget * Math.cbrt(cluster.weight) - heard;
    // A longer probe tells more for each second, so a cluster that is well known waits for one.
    const least = Math.min(0.7 * settings.probeSeconds, Math.max(settings.leastProbeSeconds, heard / 4));
    if (isDoubted ? seconds < settings.leastProbeSeconds : seconds < least || wanted < seconds / 2) continue;
    added.set(cluster, (added.get(cluster) ?? 0) + seconds);
    probes.push(parts);
  }
  return probes;
}

function candidatesIn(subsegments: Assigned[], segmentation: Segmentation, settings: Settings): Candidate[] {
  const candidates: Candidate[] = [];
  for (const part of subsegments) {
    if (part.weight < settings.probedShare * secondsOf(part)) continue;
    const [window] = segmentation.during(part).sort((a, b) => b.trustAt(part.start) - a.trustAt(part.start));
    if (!window) continue;
    const talking = Array.from({ length: LOCAL_SPEAKERS }, (_, local) => window.meanOver(part, local));
    const local = talking.indexOf(Math.max(...talking));
    const { cluster } = part;
    const candidate =
      candidates.findLast((one) => one.window === window && one.local === local && one.cluster === cluster) ??
      candidates[candidates.push({ cluster, window, local, parts: [], seconds: 0 }) - 1];
    candidate.parts.push(part);
    candidate.seconds += secondsOf(part);
  }
  return candidates;
}

function cut(parts: Assigned[], longest: number): { parts: Assigned[]; seconds: number }[] {
  const pieces: { parts: Assigned[]; seconds: number }[] = [];
  for (const part of parts) {
    if (!(pieces[pieces.length - 1]?.seconds < longest)) pieces.push({ parts: [], seconds: 0 });
    pieces[pieces.length - 1].parts.push(part);
    pieces[pieces.length - 1].seconds += secondsOf(part);
  }
  return pieces;
}

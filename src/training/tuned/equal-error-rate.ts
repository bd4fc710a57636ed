/** The share of pairs judged wrongly at the threshold that misses as large a share of `same` as it accepts of `different`. */
export function equalErrorRate(same: number[], different: number[]): number {
  const [targets, others] = [same, different].map((scores) => Float32Array.from(scores).sort());
  let [rejected, least] = [0, 1];
  for (const [missed, threshold] of targets.entries()) {
    while (rejected < others.length && others[rejected] < threshold) rejected++;
    least = Math.min(least, Math.max(missed / targets.length, 1 - rejected / others.length));
  }
  return least;
}

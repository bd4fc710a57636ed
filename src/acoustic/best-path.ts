/**
 * The likeliest state for each of a run of steps (Viterbi). `scores` has a row of `states` for each step, and a change
 * of state into step t costs `changeCosts[t]`. `before` is the state before the first step, or −1.
 */
export function bestPath(scores: Float32Array, states: number, changeCosts: Float32Array, before: number): number[] {
  // `scores` becomes the best total that ends in each state, less the best of the step before.
  const leaders = changeCosts.length > 0 ? [before] : [];
  for (let step = 0, row = 0, best = 0; step < changeCosts.length; step++, row += states) {
    const changed = -changeCosts[step];
    const previousBest = best;
    let leader = 0;
    best = -Infinity;
    for (let state = 0; state < states; state++) {
      const stayed = step > 0 ? scores[row - states + state] - previousBest : state === before ? 0 : changed;
      scores[row + state] += Math.max(stayed, changed);
      if (scores[row + state] > best) {
        best = scores[row + state];
        leader = state;
      }
    }
    leaders[step] = leader;
  }
  for (let step = leaders.length - 2; step >= 0; step--) {
    const [row, next] = [step * states, leaders[step + 1]];
    if (scores[row + next] >= scores[row + leaders[step]] - changeCosts[step + 1]) leaders[step] = next;
  }
  return leaders;
}

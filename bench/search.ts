/** A setting is first moved by this share of its value, and then by half as much. */
const FIRST_STEP = 0.2;
const HALVINGS = 2;

/** Coordinate descent: moves one of the `names` at a time, for as long as that lowers the cost. */
export async function search<Values extends Record<string, number>>(
  start: Values,
  names: (keyof Values)[],
  costOf: (values: Values) => Promise<number>,
): Promise<Values> {
  let [best, least] = [start, await costOf(start)];
  for (let halving = 0; halving <= HALVINGS; halving++) {
    for (const name of names) {
      const step = (FIRST_STEP * (Math.abs(start[name]) || 1)) / 2 ** halving;
      const before = best;
      for (const direction of [1, -1]) {
        if (best !== before) break;
        for (;;) {
          const tried = { ...best, [name]: Number((best[name] + direction * step).toPrecision(3)) };
          const cost = await costOf(tried);
          if (cost >= least) break;
          [best, least] = [tried, cost];
        }
      }
    }
  }
  return best;
}

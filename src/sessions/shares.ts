/**
 * Whether an owner may have more of something that has reached its limit. Nothing is held back for owners who are not
 * there, and no call is ended to make room. Instead, one who has less than an equal share may go past the limit, to
 * `stretch` times it, while the others are refused until their own sessions end.
 */
export function isOwedRoom(uses: Map<string, number>, owner: string, limit: number, stretch: number): boolean {
  const owners = new Set(uses.keys()).add(owner).size;
  // One owner's excess must not use up the room that is there for the others.
  const total = [...uses.values()].reduce((sum, use) => sum + Math.min(use, limit), 0);
  return owners > 1 && (uses.get(owner) ?? 0) < limit / owners && total < stretch * limit;
}

/** The sum of each owner's amounts. */
export function tally(amounts: [owner: string, amount: number][]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [owner, amount] of amounts) sums.set(owner, (sums.get(owner) ?? 0) + amount);
  return sums;
}

/** The items of the holder who has most, in their order. */
export function ofLargestHolder<Item>(items: Item[], holderOf: (item: Item) => string): Item[] {
  const [[largest]] = [...tally(items.map((item) => [holderOf(item), 1]))].sort((a, b) => b[1] - a[1]);
  return items.filter((item) => holderOf(item) === largest);
}

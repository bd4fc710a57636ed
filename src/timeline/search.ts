/** The first index at which `isPast` holds, in a list where it then holds to the end; the length if it never does. */
export function firstIndex<Item>(list: ArrayLike<Item>, isPast: (item: Item) => boolean): number {
  let first = 0;
  for (let high = list.length; first < high; ) {
    const middle = (first + high) >>> 1;
    if (isPast(list[middle])) high = middle;
    else first = middle + 1;
  }
  return first;
}

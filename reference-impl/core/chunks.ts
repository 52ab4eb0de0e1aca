/** Splits a list, in order, into pieces whose sizes add up to at most `most`. A larger item is a piece of its own. */
export function chunksOf<Item>(
  items: readonly Item[],
  sizeOf: (item: Item) => number,
  most: number,
): Item[][] {
  const chunks: Item[][] = [];
  let total = Infinity;
  for (const item of items) {
    const size = sizeOf(item);
    if (total + size > most) {
      chunks.push([]);
      total = 0;
    }
    chunks.at(-1)?.push(item);
    total += size;
  }
  return chunks;
}

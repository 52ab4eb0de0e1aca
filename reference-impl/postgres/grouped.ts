/**
 * Joins the calls of one turn of the event loop into one call of `run`, which returns a result for each
 * item. No group waits for another, so a stalled statement holds back only its own items.
 */
export function grouped<Item>(run: (items: Item[]) => Promise<boolean[]>): (item: Item) => Promise<boolean> {
  let open: { items: Item[]; results: Promise<boolean[]> } | undefined;

  async function runSoon(items: Item[]): Promise<boolean[]> {
    await new Promise((resolve) => setImmediate(resolve));
    open = undefined;
    return run(items);
  }

  return async (item) => {
    if (!open) {
      const items: Item[] = [];
      open = { items, results: runSoon(items) };
    }
    const index = open.items.push(item) - 1;
    return (await open.results)[index] === true;
  };
}

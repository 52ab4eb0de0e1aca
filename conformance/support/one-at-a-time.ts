/** Makes a queue: each piece of work starts when the one before it has settled. */
export function oneAtATime(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}

/** The same for one piece of work. Callers share a turn that has not begun, and so get nothing older than their call. */
export function sharingNextTurn<T>(work: () => Promise<T>): () => Promise<T> {
  const inTurn = oneAtATime();
  let next: Promise<T> | undefined;
  return () =>
    (next ??= inTurn(() => {
      next = undefined;
      return work();
    }));
}

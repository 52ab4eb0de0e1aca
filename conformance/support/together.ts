/** As `Promise.all`, but a rejection waits for the others, so that nothing is left running behind it. */
export async function together<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

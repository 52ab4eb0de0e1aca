/** Calls an observer whose throw or rejection must not change what the relay does. */
export async function contain(observe: () => unknown): Promise<void> {
  try {
    await observe();
  } catch {
    // The observer is the only place where this could have been told.
  }
}

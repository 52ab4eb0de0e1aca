import { withTimeout } from '../support/waiting';

/** Whether Testcontainers finds an engine. `OUTBOX_CONTAINERS=off` keeps it from looking. */
export async function containerRuntimeAnswers(): Promise<boolean> {
  if (process.env.OUTBOX_CONTAINERS === 'off') return false;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return withTimeout('a container runtime', 30_000, getContainerRuntimeClient()).then(
    () => true,
    () => false,
  );
}

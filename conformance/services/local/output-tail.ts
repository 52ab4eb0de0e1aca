import { finished } from 'node:stream/promises';
import type { ProcessGroup } from '../../support/process-group';
import { resolvesWithin } from '../../support/waiting';

const KEPT_CHARACTERS = 6000;

/** Drains a process's output, and returns a function that gives the end of it. */
export function outputTail(process: ProcessGroup): () => string {
  let tail = '';
  for (const stream of [process.stdout, process.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-KEPT_CHARACTERS)));
  }
  return () => tail.trim();
}

/** A process may end before its last output is read. Call this once its whole group has ended. */
export async function outputEnded({ stdout, stderr }: ProcessGroup): Promise<void> {
  await resolvesWithin(1000, Promise.allSettled([finished(stdout), finished(stderr)]));
}

import { NotRun } from '../conformance/harness/check';
import type { ServiceDefinition } from '../conformance/services/service';
import { ServicePool, serviceVariable } from '../conformance/services/service-pool';

// Jest may load this module once for each hook, and the hooks must share one pool.
const holder = globalThis as { sharedServices?: ServicePool };
const pool = () => (holder.sharedServices ??= new ServicePool());

/** Starts a service once for the whole Jest run, and leaves its URL, or why there is none, for the workers. */
export async function share(definition: ServiceDefinition) {
  try {
    process.env[serviceVariable(definition.name, 'url')] = (await pool().get(definition)).url;
  } catch (error) {
    if (!(error instanceof NotRun)) throw error;
    process.env[`OUTBOX_TEST_MISSING_${definition.name}`] = error.message;
  }
}

export const stopSharedServices = () => pool().stop();

/** For a long test file, whose project starts nothing: one of each service for all its tests. */
export function shareServices(...definitions: ServiceDefinition[]) {
  beforeAll(() => Promise.all(definitions.map(share)), 600_000);
  afterAll(stopSharedServices);
}

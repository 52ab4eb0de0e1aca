import type { NodeFaults } from '../../../harness/node-faults';
import type { Rig } from './rig';

/** How soon a client may give up on an answer, and send again. */
const SHORTEST_TIME_OUT_MS = 1_000;

export function nodesOf(rig: Rig): NodeFaults {
  const { nodes } = rig.parts.receiver;
  if (!nodes) throw new Error('This check does not run on the cluster.');
  return nodes;
}

/** The partition that has had the most deliveries, so that a fault on its leader meets the relay's sends. */
export function busiestPartition(rig: Rig): number {
  const counts: number[] = [];
  for (const entry of rig.parts.log.entries)
    if (entry.type === 'delivery') counts[entry.partition ?? 0] = (counts[entry.partition ?? 0] ?? 0) + 1;
  return Math.max(0, counts.indexOf(Math.max(...Object.values(counts))));
}

/** Heals the cluster after `work`. Each failed send accounts for a repeat by itself, and this for those left unanswered. */
export async function whileDisturbed(rig: Rig, work: () => Promise<unknown>): Promise<void> {
  const startedAt = performance.now();
  const ending = rig.parts.log.lasting('cluster', 'is about to be disturbed');
  await work();
  await nodesOf(rig).heal();
  ending('is undisturbed', Math.ceil((performance.now() - startedAt) / SHORTEST_TIME_OUT_MS));
}

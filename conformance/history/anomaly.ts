export const ANOMALY_KINDS = [
  'missing',
  'rolled-back',
  'uncommitted',
  'invented',
  'changed',
  'out-of-order',
  'duplicated',
  'unexplained-duplicate',
] as const;

export type AnomalyKind = (typeof ANOMALY_KINDS)[number];

export interface Anomaly {
  kind: AnomalyKind;
  /** It breaks a hardening demand only. */
  hardening?: boolean;
  expected: string;
  observed: string;
  /** The positions of the few entries that show it, in order. */
  witness: number[];
}

export function witness(...positions: (number | undefined)[]): number[] {
  return [...new Set(positions)].filter((position) => position !== undefined).sort((a, b) => a - b);
}

export function short(eventId: string): string {
  return eventId.length > 12 ? `${eventId.slice(0, 8)}…` : eventId;
}

import type { Harm } from '../../reports/model';
import type { HistoryEvent } from './history';

export interface Anomaly {
  kind:
    | 'missing'
    | 'rolled-back'
    | 'uncommitted'
    | 'invented'
    | 'changed'
    | 'out-of-order'
    | 'duplicated'
    | 'unexplained-duplicate';
  harm: Harm;
  /** A stall of the machine may have caused it, so it is no verdict on the subject. */
  doubtful?: boolean;
  expected: string;
  observed: string;
  /** The same for every event that one flaw harms. Absent where the check's own remedy says more. */
  fix?: string;
  /** The positions of the few entries that show it, in order. */
  witness: number[];
}

export function witness(...positions: (number | undefined)[]): number[] {
  return [...new Set(positions)].filter((position) => position !== undefined).sort((a, b) => a - b);
}

export function short(eventId: string): string {
  return eventId.length > 12 ? `${eventId.slice(0, 8)}…` : eventId;
}

export const nameOf = ({ id, label }: Pick<HistoryEvent, 'id' | 'label'>): string => label ?? short(id);

import { excerpt } from '../support/excerpt';
import { nameOf, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import type { HistoryIndex } from './history-index';
import { FIXES } from './remedies';

export function* findChanged(index: HistoryIndex, { role }: Terms): Generator<Anomaly> {
  const { entries, events } = index;
  // A relay need not pass event ids on. One that does must do so every time, for consumers rely on it.
  const withIdAt = entries.findIndex((entry) => entry.type === 'delivery' && entry.carriesId);
  const reported = new Set<string>();
  for (const [position, entry] of index.messages()) {
    if (entry.type !== 'delivery' || entry.event === undefined) continue;
    const record = events.get(entry.event);
    if (!record) continue;
    const { id, payload } = record.event;
    const changedPayload = entry.payload !== payload;
    const changedId = withIdAt >= 0 && entry.carriesId === false;
    if (!(changedPayload || changedId) || reported.has(id)) continue;
    reported.add(id);
    const [how, observed] = changedPayload
      ? [`the payload ${excerpt(payload, 400)}`, `a changed payload: ${excerpt(entry.payload, 400)}`]
      : ['its id, as other events do', 'its payload under a changed id, or with none'];
    yield {
      kind: 'changed',
      harm: 'changed',
      expected: `event ${nameOf(record.event)} to arrive with ${how}`,
      observed,
      fix: changedPayload && !role ? FIXES.payload : undefined,
      witness: witness(record.transaction.beganAt, changedPayload ? undefined : withIdAt, position),
    };
  }
}

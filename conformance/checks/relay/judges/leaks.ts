import type { Finding } from '../../../../reports/model';
import { encodingOf } from '../../../harness/encoding-of';
import { excerpt } from '../../../support/excerpt';
import type { TestEvent } from '../scenario/events';
import { parseRecords } from './log-records';

const LOGGER_FIELDS = ['logger_name', 'log.logger', 'logger', 'name'];

/** Who wrote a record is what leads to the leak, and it often stands beyond the excerpt. */
function loggerOf(line: string): string {
  const [record] = parseRecords([line]);
  const field = LOGGER_FIELDS.find((name) => typeof record?.fields.get(name) === 'string');
  return field ? ` a record with ${field} ${excerpt(JSON.stringify(record?.fields.get(field)))}` : '';
}

/** `place` completes "no payload … in". */
export function leaks(
  lines: readonly string[],
  events: readonly TestEvent[],
  place: 'any log' | 'a report',
): Finding[] {
  const text = lines.join('\n');
  return events.flatMap((event) => {
    const secrets = {
      payload: event.marker,
      recipient: event.recipient,
      'idempotency key': event.idempotencyKey,
    };
    return Object.entries(secrets)
      .flatMap(([name, secret]) => {
        const encoding = encodingOf(secret, text);
        if (!encoding) return [];
        const line = lines.find((each) => encodingOf(secret, each));
        return {
          expected: `no payload, recipient or idempotency key in ${place}`,
          observed: `the ${name} of ${event.label}, as ${encoding}${line ? `, in${loggerOf(line)}: ${excerpt(line, 300)}` : ''}`,
          harm: place === 'any log' && secret !== event.idempotencyKey ? ('leaked' as const) : undefined,
        };
      })
      .slice(0, 1);
  });
}

import type { Finding } from '../../../../reports/model';
import { encodingOf, encodingsIn } from '../../../harness/encoding-of';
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

/** It completes "no payload … in". */
type Place = 'any log' | 'a report';

export function leaks(lines: readonly string[], events: readonly TestEvent[], place: Place): Finding[] {
  const find = encodingsIn(lines.join('\n'));
  return events.flatMap(({ label, marker: payload, recipient, idempotencyKey }): Finding[] => {
    for (const [name, secret] of Object.entries({ payload, recipient, 'idempotency key': idempotencyKey })) {
      const encoding = find(secret);
      if (!encoding) continue;
      const line = lines.find((each) => encodingOf(secret, each));
      const expected = `no payload, recipient or idempotency key in ${place}`;
      const observed = `the ${name} of ${label}, as ${encoding}${line ? `, in${loggerOf(line)}: ${excerpt(line, 300)}` : ''}`;
      if (place === 'a report' || secret === idempotencyKey) return [{ expected, observed }];
      return [{ expected, observed, harm: 'leaked' }];
    }
    return [];
  });
}

import type { Finding } from '../../../../reports/model';
import { encodingOf } from '../../../harness/encoding-of';
import { excerpt } from '../../../support/excerpt';
import type { TestEvent } from '../scenario/events';

/** `place` completes "no payload … in". */
export function leaks(lines: readonly string[], events: readonly TestEvent[], place: string): Finding[] {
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
          observed: `the ${name} of ${event.label}, as ${encoding}${line ? `, in: ${excerpt(line, 300)}` : ''}`,
        };
      })
      .slice(0, 1);
  });
}

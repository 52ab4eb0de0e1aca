import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { OutboxRelayFailureReport as Report } from '../core/failure-report';
import { createFailureLog } from './failure-log';

const cause = Object.assign(new Error('refused'), { code: 'E_BROKER', request: { value: 'secret' } });
const facts = { eventId: 'e', eventType: 't', aggregateId: 'a', correlationId: 'c', attemptCount: 2, cause };
const nextAttemptAt = '2025-01-01T00:00:00.000Z';
const retry = Report.retryableFailure({ ...facts, code: 'OUTBOX_PUBLISH_FAILED', nextAttemptAt });
const dead = Report.deadLetter({ ...facts, code: 'OUTBOX_DEAD_LETTER' });

test.each([
  ['publish-failed', retry, { outcome: 'FAILED', next_attempt_at: nextAttemptAt }],
  ['dead-letter', dead, { outcome: 'DEAD' }],
])('writes one ERROR record that links to the runbook %s', async (runbook, report, own) => {
  const lines = [];
  const logger = pino({ base: null, timestamp: false }, { write: (line) => lines.push(line) });
  await createFailureLog(logger, 'kafka').report(report);
  expect(lines.map((line) => JSON.parse(line))).toStrictEqual([
    {
      level: 50,
      msg: expect.stringMatching(/^An outbox event/),
      'error.code': report.code,
      'error.category': expect.stringMatching(/\S/),
      dependency_name: 'kafka',
      dependency_type: 'messaging',
      event_id: 'e',
      event_type: 't',
      aggregate_id: 'a',
      correlation_id: 'c',
      attempt_count: 2,
      runbook_link: `runbook://outbox/${runbook}`,
      stack_trace: expect.stringMatching(/^Error: refused\n {4}at /),
      ...own,
    },
  ]);
  expect(lines[0]).not.toMatch(/secret|E_BROKER/);
  expect(existsSync(join(__dirname, '../../docs/runbooks', `${runbook}.md`))).toBe(true);
});

test("contains its logger's errors", async () => {
  const error = jest.fn(() => {
    throw new Error('the disk is full');
  });
  await expect(createFailureLog({ error }, 'kafka').report(retry)).resolves.toBeUndefined();
  expect(error).toHaveBeenCalledTimes(1);
});

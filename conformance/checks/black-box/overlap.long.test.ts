import path from 'node:path';
import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { runBlackBox } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';
import { scratchProject } from '../../../test-support/scratch-project';
import { shareServices } from '../../../test-support/shared-services';
import { postgres } from '../../services/postgres';

shareServices(postgres);

const cursor = path.join(scratchProject(), 'cursor');
const withCursor = plainRelay('keeps-a-cursor-file', { instances: 'one', env: { CURSOR_FILE: cursor } });

test.each([
  [
    'a position in one file',
    { ...withCursor, setup: { ...withCursor.setup, command: ['rm', '-f', cursor] } },
  ],
  [
    "the server's oldest transaction",
    plainRelay('waits-for-the-horizon', {
      sql: 'ALTER TABLE outbox ADD tx xid8 DEFAULT pg_current_xact_id()',
    }),
  ],
])('relays that share %s keep their verdict, one check at a time', async (_, config) => {
  const report = await runBlackBox(config, [
    'exact-json',
    'poll-error',
    'short-outage',
    'hostile-error-text',
  ]);
  expect(objections(report)).toEqual([]);
  expect(report.subjects[0].details.checksAtOnce).toMatch(/^1, since two did not work side by side/);
});

test('an idle connection that closes is not taken for a send that timed out', async () => {
  const report = await runBlackBox(plainRelay('has-a-spare-connection', { recoveryMs: 8000 }), [
    'timed-out-send',
  ]);
  expect(report.checks).toEqual([]);
});

import { docBlocks } from '../test-support/doc-blocks';
import { at, claimAt, useOutboxDatabase } from '../test-support/outbox-database';
import { anEvent, inLine } from '../test-support/outbox-events';
import { createPostgresStore } from './index';

const database = useOutboxDatabase();
const rows = async (...query) => (await database.pool.query(...query)).rows;
const dueNow = async () => {
  const request = { limit: 10, now: new Date(Date.now() + 60_000), expiresAt: new Date('2999-01-01') };
  return (await createPostgresStore(database.pool).claim(request)).map((claim) => claim.event.eventId);
};

beforeEach(async () => {
  const store = createPostgresStore(database.pool);
  await database.append(anEvent('failed'), inLine('dead', 1), inLine('overtook', 2));
  const [failed, dead] = await claimAt(store, 0);
  await store.markFailed(failed, new Error('no topic'), new Date('2999-01-01'));
  await store.markDead(dead, new Error('too large'), at(0));
  await store.markPublished((await claimAt(store, 0))[0], at(0));
});

test('the SQL of the publish-failed runbook finds and hastens a retry', async () => {
  const [extent, hasten] = docBlocks('runbooks/publish-failed.md', 'sql');
  expect(await rows(extent)).toMatchObject([{ error: 'Error: no topic', events: '1' }]);
  expect(await dueNow()).toEqual([]);
  await rows(hasten);
  expect(await dueNow()).toEqual(['failed']);
});

test('the SQL of the dead-letter runbook finds and redrives an event', async () => {
  const [find, overtakers, redrive] = docBlocks('runbooks/dead-letter.md', 'sql');
  expect(await rows(find)).toMatchObject([{ event_id: 'dead', error: 'Error: too large' }]);
  expect(await rows(overtakers, ['dead'])).toMatchObject([{ event_id: 'overtook' }]);
  await rows(redrive, ['dead']);
  expect(await dueNow()).toEqual(['dead']);
});

test("the manual's clean-up deletes only published rows", async () => {
  await rows(docBlocks('reference-relay.md', 'sql')[0]);
  expect(await rows('SELECT status FROM outbox_event ORDER BY 1')).toEqual([
    { status: 'DEAD' },
    { status: 'FAILED' },
  ]);
});

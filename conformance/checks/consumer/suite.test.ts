import { BROKEN_CONSUMERS } from '../../../fixtures/inboxes/broken';
import { consumerOf } from '../../../fixtures/inboxes/config';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { planRun } from '../../runner/plan';
import { SUITES } from '../../suites';
import { Events } from './rig/events';
import { CONSUMER_CHECKS } from './scenarios';
import { settingsOf } from './settings';

const project = { directory: __dirname, configFile: 'config' };
const reference = consumerOf('reference');

testEveryCheckHasABrokenSubject(CONSUMER_CHECKS, BROKEN_CONSUMERS);

test.each([
  [{ command: undefined }, 'consumer needs "module" (a file) or "command"'],
  [{ setup: {} }, 'consumer.setup needs "sql", "sqlFile" or "command"'],
  [{ env: { A: '{{kafkaBroker}}' } }, 'Did you mean "kafkaBrokers"?'],
  [{ message: { value: '{{aggregateId}}', headers: {} } }, 'must hold {{eventId}} somewhere'],
  [{ message: {}, promises: { ordering: 'sequence' } }, 'must hold {{sequence}} somewhere'],
  [{ effects: 'SELECT event_id FROM shipment' }, 'effects needs an ORDER BY'],
  [{ effects: 'SELECT DISTINCT event_id FROM shipment ORDER BY 1' }, 'would hide a second effect'],
  [{ topic: 'orders' }, 'concurrency must be 1'],
])('%j is refused', (changes, words) => {
  expect(() => planRun({ consumer: { ...reference, ...changes } }, project, SUITES)).toThrow(words);
});

test('a template in JSON keeps its types, and a tie shares all but the ids', async () => {
  const message = {
    value: { id: '{{eventId}}', at: '{{occurredAt}}', data: '{{payload}}' },
    payload: { n: '{{sequence}}' },
  };
  const events = new Events(settingsOf({ ...reference, message }, project).message);
  const pair = events.several('E', 2, { tied: true });
  const [first, second] = await Promise.all(pair.map((event) => events.recordOf(event)));
  const { at } = JSON.parse(first.value);
  expect(JSON.parse(second.value)).toEqual({ id: pair[1].id, at, data: { n: 2 } });
  expect(second.key).toEqual(first.key);
});

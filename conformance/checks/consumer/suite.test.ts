import { CLASSIC_CONSUMERS, OTHER_CONSUMERS } from '../../../fixtures/inboxes/broken';
import { consumerOf } from '../../../fixtures/inboxes/config';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { docPage } from '../../../test-support/doc-blocks';
import { planRun } from '../../runner/plan';
import { SUITES } from '../../suites';
import { Events } from './rig/events';
import { judgeEffects } from './rig/judge-effects';
import { CONSUMER_CHECKS } from './scenarios';
import { settingsOf } from './settings';

const project = { directory: __dirname, configFile: 'config' };
const reference = consumerOf('reference');

testEveryCheckHasABrokenSubject(CONSUMER_CHECKS, CLASSIC_CONSUMERS, OTHER_CONSUMERS);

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

test("the page's config is valid, and the page has every check", () => {
  const page = docPage('consumer.md');
  const { consumer } = JSON.parse(/```json\n(.*?)```/s.exec(page)[1]);
  const { checks } = planRun({ consumer: { ...consumer, setup: reference.setup } }, project, SUITES);
  expect(checks.filter(({ id }) => !page.includes(`| \`${id.replace('consumer/', '')}\``))).toEqual([]);
});

test('a template in JSON keeps its types, and a tie shares all but the ids', async () => {
  const message = {
    value: { id: '{{eventId}}', at: '{{occurredAt}}', data: '{{payload}}' },
    payload: { n: '{{sequence}}' },
  };
  const events = new Events(settingsOf({ ...reference, message }, project).message);
  const pair = events.several('E', 2, { tied: true });
  const [first, second] = await Promise.all(pair.map((event) => events.recordOf(event)));
  expect(JSON.parse(second.value)).toEqual({
    id: pair[1].id,
    at: JSON.parse(first.value).at,
    data: { n: 2 },
  });
  expect(second.key).toEqual(first.key);
});

describe('the judge', () => {
  const event = (id, sequence, more = {}) => ({ id, label: id, aggregate: id[0], sequence, ...more });
  const published = [event('a2', 2), event('a1', 1), event('b1', 1), event('c1', 1, { optional: true })];

  test.each([
    ['b1 a2 a1', 'aggregate', []],
    ['a1 a2 b1 c1', 'sequence', []],
    ['a1 a2 b1', 'none', []],
    ['a1 a2 b1', 'aggregate', ['out-of-order: a1 came before a2']],
    ['a2 a1 b1', 'sequence', ['out-of-order: a2 came before a1']],
    ['a2 a1 a2 c1 c1', 'aggregate', ['lost: b1 has none', 'repeated: a2 has 2 effects, c1 has 2 effects']],
    ['a2 a1 b1 x', 'none', ['invented: "x" was never published']],
  ])('of the effects %s, with the ordering %s, finds %j', (effects, ordering, found) => {
    const findings = judgeEffects(published, effects.split(' '), ordering);
    expect(findings.map(({ key, observed }) => `${key}: ${observed}`)).toEqual(found);
  });
});

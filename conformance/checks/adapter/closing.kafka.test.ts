import path from 'node:path';
import { certify, fixture } from '../../../test-support/adapter-runs';
import { scratchProject } from '../../../test-support/scratch-project';
import { closingChecks } from './closing';

test('an adapter with no close neither passes nor fails the checks of closing', async () => {
  const source = `const create = require(${JSON.stringify(fixture('reference/kafka'))}).default;
    module.exports = async (settings) => {
      const adapter = await create(settings);
      return { brokerId: 'kafka', send: (message) => adapter.send(message) };
    };`;
  const module = path.join(scratchProject({ 'adapter.js': source }), 'adapter.js');
  const closing = closingChecks.map(({ id }) => id);

  const report = await certify({ broker: 'kafka', module }, { only: [...closing, 'adapter/value-bytes'] });

  expect(report.checks).toMatchObject([{ id: 'adapter/kafka/value-bytes', status: 'passed' }]);
  const leftOut = report.certificates[0].unproven.filter(({ text }) => text.includes('has no close'));
  expect(leftOut).toHaveLength(closing.length);
});

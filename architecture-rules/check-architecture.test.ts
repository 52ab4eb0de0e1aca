import { ArchitectureConfigError, checkArchitecture } from '.';
import { linkedAndBuilt, workspace } from '../fixtures/codebases/cases/workspace';
import { baseConfig, swap, withCodebase } from '../fixtures/codebases/codebase';

const check = ({ files = {}, config = {} }) =>
  withCodebase(files, (directory) => checkArchitecture({ ...baseConfig, ...config }, { directory }));

test.each([
  [
    { config: { core: ['src/core/**', 'src/domain/**'] } },
    /core glob "src\/domain\/\*\*" matches no source file/,
  ],
  [{ config: { compositionRoot: ['src/main/**'] } }, /compositionRoot glob/],
  [{ config: { core: ['src/**'] } }, /compositionRoot globs match no production file outside the core/],
  [{ config: { core: ['test/**'] }, files: { 'test/a.ts': '' } }, /core globs match no production file/],
  [{ config: { reportType: 'Missing' } }, /reportType "Missing" matches no declaration/],
  [{ config: { reportPort: 'Missing' } }, /reportPort "Missing" matches no declaration/],
  [{ config: { failClosedPublisher: 'Missing' } }, /failClosedPublisher "Missing"/],
  [{ config: { failOpenLogger: 'Missing' } }, /failOpenLogger "Missing"/],
  [{ config: { failOpenLogger: 'Missing', reportPort: undefined } }, /failOpenLogger "Missing"/],
  [{ config: { edges: { adapter: [] } } }, /edges names the layer "adapter"/],
  [{ config: { tsconfig: 'missing.json' } }, /missing\.json cannot be used/],
  [{ files: { 'tsconfig.json': '{ "extends": "./missing.json" }' } }, /cannot be used/],
  [{ files: { 'src/core/a.ts': 'export const = 1;' } }, /a\.ts:1:\d+ has a syntax error/],
  [
    { files: { 'src/core/a.ts': 'export interface ReportPort {}' } },
    /ambiguous. Write "src\/core\/a\.ts#ReportPort" or/,
  ],
])('refuses %j', async (subject, message) => {
  const error = await check(subject).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ArchitectureConfigError);
  expect(error.message).toMatch(message);
});

test.each([
  ['neither linked nor built', {}],
  ['linked and built', linkedAndBuilt],
])('a workspace that is %s passes every rule, and a no-op in it is found', async (_name, state) => {
  const { files, config } = workspace({}, { ...state, 'packages/core/src/relay.test.ts': '' });
  expect(await check({ files, config })).toMatchObject({ violations: [], leftOut: [] });
  const wiring = 'packages/app/src/wiring.ts';
  const silenced = {
    ...files,
    [wiring]: files[wiring].replace('new LogReporter(pino())', '{ report() {} }'),
  };
  const { violations } = await check({ files: silenced, config });
  expect(violations).toContainEqual(
    expect.objectContaining({
      rule: 'architecture/no-noop-binding',
      location: expect.objectContaining({ file: wiring }),
    }),
  );
});

test('every key stays the same when lines move', async () => {
  const keys = async (padding) => {
    const { violations } = await check({
      files: {
        'src/core/report.ts': swap('readonly eventId', 'readonly payload: string; eventId', padding),
        'src/core/ports.ts': swap('report: FailureReport', '$&, more: string', padding),
        'src/core/relay.ts': swap('...facts', '$&, extra: process.pid', padding),
        'src/core/relay.test.ts': `${padding}import 'pino';`,
        'src/adapters/up.ts': `${padding}import '../bootstrap/wiring';`,
        'src/adapters/kafka/kafka-broker.ts': swap(
          'async send',
          'raw() { return this.producer; } $&',
          padding,
        ),
        'src/adapters/messaging/broker-publisher.ts': swap('await', 'console.warn(); $&', padding),
        'src/bootstrap/wiring.ts': swap('new LogReporter(pino())', '{ report() {} }', padding),
      },
    });
    expect(new Set(violations.map(({ rule }) => rule)).size).toBe(10);
    return violations.map(({ key }) => key);
  };
  expect(await keys('\n\n   ')).toEqual(await keys(''));
});

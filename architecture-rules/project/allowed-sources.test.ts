import { checkArchitecture } from '..';
import { linkedAndBuilt, workspace } from '../../fixtures/codebases/cases/workspace';
import { baseConfig, withCodebase } from '../../fixtures/codebases/codebase';

const shared = {
  'packages/shared/package.json': JSON.stringify({ name: '@acme/shared', main: 'src/index.ts' }),
  'packages/shared/src/index.ts': `export * from './money';`,
  'packages/shared/src/money.ts': 'export interface Money { cents: number }',
  'packages/core/src/prices.ts': `import type { Money } from '@acme/shared'; export interface Prices { of(id: string): Money }`,
  'node_modules/@acme/shared': { link: '../../packages/shared' },
};

async function failing(allowedImports, more = {}) {
  const { files, config } = workspace(
    { dependencies: { '@acme/shared': '*' } },
    { ...linkedAndBuilt, ...shared, ...more },
  );
  const { violations } = await withCodebase(files, (directory) =>
    checkArchitecture({ ...baseConfig, ...config, allowedImports }, { directory }),
  );
  return [...new Set(violations.map(({ rule }) => rule.replace('architecture/', '')))];
}

test.each(['@acme/shared', '@acme/*'])(
  'a linked workspace package that %s allows passes every rule',
  async (name) => {
    expect(await failing([name])).toEqual([]);
  },
);

test('one that is not allowed fails', async () => {
  expect(await failing([])).toEqual(['core-purity', 'core-manifest', 'layers', 'no-leaked-types']);
});

test('an allowed one cannot bring an adapter or a logger to the core', async () => {
  const more = {
    'packages/shared/package.json': JSON.stringify({
      name: '@acme/shared',
      main: 'src/index.ts',
      dependencies: { pino: '9' },
    }),
    'packages/shared/src/index.ts': `export * from './money'; import '@shop/adapters/kafka/kafka-broker';`,
  };
  expect(await failing(['@acme/shared'], more)).toEqual(['core-manifest', 'layers']);
});

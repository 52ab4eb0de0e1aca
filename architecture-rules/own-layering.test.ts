import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { assertArchitecture, checkArchitecture } from '.';
import npmStart from '../outbox-conformance.config';
import { scratchProject } from '../test-support/scratch-project';

const root = path.join(__dirname, '..');
const only = ['architecture/layers'] as const;
const reference = ['core', 'adapters', 'bootstrap', 'contracts'];

/** The suite's folders, from the ways in down. Each may import those below it. */
const FLOW = [
  'cli',
  'jest',
  'runner',
  'config',
  'checks',
  'harness',
  'brokers',
  'driver',
  'fence',
  'services',
  'faults',
  'history',
  'support',
];
const SUITES = readdirSync(path.join(root, 'conformance', 'checks'));
const below = (folder) =>
  [...FLOW.slice(FLOW.indexOf(folder) + 1), 'reports'].flatMap((name) =>
    name === 'checks' ? [...SUITES.map((suite) => `${suite} suite`), 'rules'] : name,
  );
const folders = FLOW.filter((folder) => folder !== 'checks');

/** Who may import whom in this repository. The reference's own layers are the ones that `npm start` checks. */
const repository = {
  ...npmStart.architecture,
  tsconfig: 'tsconfig.json',
  layers: {
    ...npmStart.architecture.layers,
    reports: ['reports/**'],
    rules: ['architecture-rules/**'],
    ...Object.fromEntries(folders.map((folder) => [folder, [`conformance/${folder}/**`]])),
    cli: ['conformance/cli/**', 'conformance/index.ts'],
    config: ['conformance/config/**', 'conformance/suites.ts'],
    ...Object.fromEntries(SUITES.map((suite) => [`${suite} suite`, [`conformance/checks/${suite}/**`]])),
    subjects: ['fixtures/**', 'bench/**', 'templates/**', '!fixtures/codebases/**'],
  },
  edges: {
    ...npmStart.architecture.edges,
    reports: [],
    rules: ['reports'],
    ...Object.fromEntries(folders.map((folder) => [folder, below(folder)])),
    ...Object.fromEntries(SUITES.map((suite) => [`${suite} suite`, below('checks')])),
    'architecture suite': [...below('checks'), 'rules'],
    'end-to-end suite': [
      ...below('checks'),
      'relay suite',
      'adapter suite',
      'black-box suite',
      'consumer suite',
    ],
    cli: [...below('cli'), ...reference],
    subjects: ['cli', ...below('cli'), ...reference],
  },
};

test('this repository keeps its layering', () => {
  const { rules } = assertArchitecture(repository, { directory: root, only });
  expect(rules[0].summary).toMatch(/ in [23]\d layers /);
});

test('no check imports a database or broker client', () => {
  const clients = /['"](pg(-[\w-]+)?|kafkajs|amqplib|ioredis|@nats-io\/[\w-]+)(\/[^'"]*)?['"]\s*[;)]/;
  const importing = (folder) =>
    globSync(`conformance/${folder}/**/*.ts`, { cwd: root, ignore: '**/*.test.ts' }).filter((file) =>
      readFileSync(path.join(root, file), 'utf8')
        .split('\n')
        .some((line) => /\b(from|import|require)\b/.test(line) && clients.test(line)),
    );
  expect(importing('checks')).toEqual([]);
  expect(importing('harness')).toContain('conformance/harness/database/test-database.ts');
});

describe('in a copy with forbidden imports', () => {
  const r1 = [
    ['reference-impl/contracts', 'reference-impl/core/text'],
    ['reference-impl/contracts', 'reference-impl/messaging/log'],
    ['reference-impl/contracts', 'reference-impl/index'],
    ['reference-impl', 'reference-impl/contracts/index'],
    ['reference-impl/bootstrap', 'reference-impl/contracts/index'],
    ['reference-impl/core', 'reference-impl/contracts/index'],
    ['reference-impl/postgres', 'reference-impl/contracts/index'],
  ];
  const others = [
    ['reference-impl/postgres', 'conformance/index'],
    ['reference-impl/bootstrap', 'reports/model'],
    ['conformance/config', 'conformance/runner/run'],
    ['conformance/driver', 'conformance/harness/check'],
    ['conformance/faults', 'conformance/runner/run'],
    ['conformance/checks/relay', 'conformance/checks/adapter/suite'],
    ['conformance/checks/relay', 'reference-impl/index'],
    ['conformance/checks/contracts', 'reference-impl/contracts/index'],
    ['conformance/cli', 'fixtures/scripted/suite'],
    ['architecture-rules', 'conformance/index'],
    ['reports', 'architecture-rules/index'],
    ['reports', 'conformance/index'],
  ];
  const planted = ([from, to]) => `${from}/planted-${to.replaceAll('/', '-')}.ts`;
  const directory = scratchProject(
    Object.fromEntries(
      [...r1, ...others].map(([from, to]) => [
        planted([from, to]),
        `import './${path.posix.relative(from, to)}';`,
      ]),
    ),
  );
  const copied = ['reference-impl', 'conformance', 'architecture-rules', 'reports', 'bench'];
  for (const name of [
    ...copied,
    'fixtures/scripted',
    'templates/demo',
    'fixtures/codebases/base',
    'tsconfig.json',
  ])
    cpSync(path.join(root, name), path.join(directory, name), { recursive: true });
  const caught = (config) =>
    checkArchitecture(config, { directory, only }).violations.map(({ location }) => location.file);

  test('npm start catches every connection between R1 and the R0 runtime', () => {
    expect(caught(npmStart.architecture)).toEqual(expect.arrayContaining(r1.map(planted)));
  });

  test("the repository's layering catches them all", () => {
    expect(caught(repository).sort()).toEqual([...r1, ...others].map(planted).sort());
  });
});

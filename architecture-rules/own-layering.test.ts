import { cpSync } from 'node:fs';
import path from 'node:path';
import { assertArchitecture, checkArchitecture } from '.';
import npmStart from '../outbox-conformance.config';
import { scratchProject } from '../test-support/scratch-project';

const root = path.join(__dirname, '..');
const only = ['architecture/layers'] as const;
const reference = ['core', 'adapters', 'bootstrap', 'contracts'];

/** Who may import whom in this repository. The reference's own layers are the ones that `npm start` checks. */
const repository = {
  ...npmStart.architecture,
  tsconfig: 'tsconfig.json',
  layers: {
    ...npmStart.architecture.layers,
    reports: ['reports/**'],
    rules: ['architecture-rules/**'],
    cli: ['conformance/cli/**'],
    suite: ['conformance/**'],
    support: ['fixtures/**', 'bench/**', '!fixtures/codebases/**'],
  },
  edges: {
    ...npmStart.architecture.edges,
    reports: [],
    rules: ['reports'],
    suite: ['reports', 'rules'],
    cli: ['reports', 'rules', 'suite', ...reference],
    support: ['reports', 'rules', 'suite', 'cli', ...reference],
  },
};

test('this repository keeps its layering', () => {
  const { rules } = assertArchitecture(repository, { directory: root, only });
  expect(rules[0].summary).toMatch(/ in 9 layers /);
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
    ['conformance/checks', 'reference-impl/index'],
    ['conformance/checks', 'reference-impl/contracts/index'],
    ['conformance/checks', 'fixtures/scripted/suite'],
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
  const folders = ['reference-impl', 'conformance', 'architecture-rules', 'reports', 'bench'];
  for (const name of [...folders, 'fixtures/scripted', 'fixtures/codebases/base', 'tsconfig.json'])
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

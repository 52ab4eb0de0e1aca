import { BROKEN_JAVA_FORKS, javaCasesByRule } from '../../../../fixtures/codebases/java';
import { compile } from '../../../../fixtures/codebases/java/fork';
import { testEveryCheckHasABrokenSubject } from '../../../../test-support/broken-subjects';
import { scratchProject } from '../../../../test-support/scratch-project';
import { architectureSuite } from '../suite';
import { ask } from './engine';
import { inspectionOf, javaRequest } from './inspection';

const directory = scratchProject();
const all = Object.entries(javaCasesByRule).flatMap(([id, cases]) =>
  Object.entries(cases).map(([name, subject]) => ({ id, name, subject })),
);
let judge;

beforeAll(async () => {
  const subjects = all.map(({ subject }) => subject);
  const configs = compile(directory, subjects);
  const requests = all.map(({ id }, at) => javaRequest(configs[at], directory, [id]));
  const answers = await ask(requests);
  judge = (subject, at = subjects.indexOf(subject)) =>
    inspectionOf(configs[at], directory, requests[at], answers[at]).judge(all[at].id);
});

// The manifest needs a build, and has tests of its own. Construction is always left out.
testEveryCheckHasABrokenSubject(
  architectureSuite.catalogue.filter(({ id }) => !/core-manifest|report-construction/.test(id)),
  BROKEN_JAVA_FORKS,
);

test.each(Object.entries(BROKEN_JAVA_FORKS))('catches %s', async (_name, { words, subject }) => {
  const { violations } = await judge(subject);
  expect(violations.flatMap(({ observed, chain }) => [observed, ...chain]).join('\n')).toMatch(words);
  for (const { location, key } of violations) {
    expect(location.file).toMatch(/^src\/fork\d+\/.*\.java$/);
    // The first line holds the package and the imports.
    expect(location.line).toBeGreaterThan(1);
    expect(key).not.toMatch(/\$\d|lambda\$/);
  }
  expect(new Set(violations.map(({ key }) => key)).size).toBe(violations.length);
});

test.each(all.filter(({ subject }) => !subject.finds))('$id accepts $name', async ({ subject }) => {
  const { violations, summary } = await judge(subject);
  expect(violations).toEqual([]);
  expect(summary).toMatch(/[1-9]/);
});

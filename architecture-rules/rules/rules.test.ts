import { checkArchitecture, ruleCatalogue } from '..';
import { BROKEN_CODEBASES, casesByRule } from '../../fixtures/codebases/cases';
import { baseConfig, withCodebase } from '../../fixtures/codebases/codebase';
import { testEveryCheckHasABrokenSubject } from '../../test-support/broken-subjects';

testEveryCheckHasABrokenSubject(ruleCatalogue, BROKEN_CODEBASES);

describe.each(ruleCatalogue.map(({ id }) => id))('%s', (id) => {
  const cases = Object.entries(casesByRule[id]);
  const violating = Object.entries(BROKEN_CODEBASES).filter(([, { check }]) => check === id);
  const innocent = cases.filter(([, { finds }]) => !finds);
  const judge = ({ files, config }) =>
    withCodebase(files, (directory) =>
      checkArchitecture({ ...baseConfig, ...config }, { directory, only: [id] }),
    );

  test('has innocent cases', () => {
    expect(innocent).not.toEqual([]);
  });

  test.each(violating)('catches %s', async (_name, { words, subject }) => {
    const { violations } = await judge(subject);
    expect(violations.flatMap(({ observed, chain }) => [observed, ...chain]).join('\n')).toMatch(words);
    for (const { location, chain, fix } of violations) {
      expect(location.file).not.toMatch(/^[./]/);
      expect(chain[0]).toMatch(/^.+:\d+:\d+ /);
      expect(fix).not.toBe('');
    }
    expect(new Set(violations.map(({ key }) => key)).size).toBe(violations.length);
  });

  test.each(innocent)('accepts %s', async (_name, subject) => {
    const { violations, rules } = await judge(subject);
    expect(violations).toEqual([]);
    expect(rules[0].summary).toMatch(/[1-9]/);
  });
});

import { checkArchitecture, ruleCatalogue } from '..';
import { casesByRule } from '../../fixtures/codebases/cases';
import { baseConfig, withCodebase } from '../../fixtures/codebases/codebase';

describe.each(ruleCatalogue.map(({ id }) => id))('%s', (id) => {
  const cases = Object.entries(casesByRule[id]);
  const violating = cases.filter(([, { finds }]) => finds);
  const innocent = cases.filter(([, { finds }]) => !finds);
  const judge = ({ files, config }) =>
    withCodebase(files, (directory) =>
      checkArchitecture({ ...baseConfig, ...config }, { directory, only: [id] }),
    );

  test('has violating cases and innocent ones', () => {
    expect(violating).not.toEqual([]);
    expect(innocent).not.toEqual([]);
  });

  test.each(violating)('catches %s', async (_name, subject) => {
    const { violations } = await judge(subject);
    expect(violations.flatMap(({ observed, chain }) => [observed, ...chain]).join('\n')).toMatch(
      subject.finds,
    );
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

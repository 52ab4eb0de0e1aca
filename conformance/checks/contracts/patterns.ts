import { capable, type ContractsCheck } from './fork';
import { longText, oversizeDocuments } from './limit-probes';
import { isRefusal } from './protocol';
import { schemaOf } from './samples';
import { expectVerdicts, isValid } from './validation';

/** On a run of "a" that ends in "!", each takes a backtracking engine longer than any time-out. */
const PATHOLOGICAL = ['^(a+)+$', '^(a|a)*$', '^(a|aa)+$', '^(a*)*b$', '^(\\w+\\s?)*$', '^(.*a){24}$'];

const matching = (pattern: string): object => ({ properties: { a: { type: 'string', pattern } } });

export const PATTERN_CHECKS: ContractsCheck[] = [
  {
    id: 'contracts/patterns/bounded-input',
    level: 'required',
    needs: capable('registry'),
    rule: 'Input size is bounded before any pattern runs.',
    remedy: 'Apply the limits while parsing, before the validator sees the value.',
    async run(fork) {
      const { limits } = fork.hello;
      await expectVerdicts(fork, 'no constraints', [schemaOf({})], ['{"a":"a"}'], []);
      for (const [what, text] of Object.entries(oversizeDocuments(limits))) {
        fork.expect(!(await isValid(fork, what, text)), `${what} not to be valid`, 'valid');
      }
      // An engine that ran first would never answer. To refuse the pattern is as safe as to bound its input.
      const loaded = await fork.ask('a pathological pattern', 'loadSchemas', {
        schemas: [schemaOf(matching('^(a|aa)+$'))],
      });
      if (isRefusal(loaded) || fork.findings.length > 0) return;
      const what = 'an over-long string against a pathological pattern';
      fork.expect(
        !(await isValid(fork, what, `{"a":"${longText(limits)}!"}`)),
        `${what} not to be valid`,
        'valid',
      );
    },
  },
  {
    id: 'contracts/patterns/linear-time',
    level: 'hardening',
    needs: capable('registry'),
    rule: 'A pathological pattern is refused at start-up, or answers a hostile string of a legal size.',
    remedy: 'Run patterns on a linear-time engine such as RE2, and refuse those that it cannot run.',
    async run(fork) {
      await expectVerdicts(
        fork,
        'a plain pattern',
        [schemaOf(matching('^a+$'))],
        ['{"a":"aa"}'],
        ['{"a":"a!"}'],
      );
      const { stringCharacters, stringBytes, payloadBytes } = fork.hello.limits;
      const run = 'a'.repeat(
        Math.max(1, Math.min(5000, stringCharacters - 1, stringBytes - 1, payloadBytes - 20)),
      );
      let refused = 0;
      for (const pattern of PATHOLOGICAL) {
        if (isRefusal(await fork.ask(pattern, 'loadSchemas', { schemas: [schemaOf(matching(pattern))] })))
          refused += 1;
        else
          fork.expect(
            !(await isValid(fork, `a hostile string against ${pattern}`, `{"a":"${run}!"}`)),
            `no match for ${pattern}`,
            'valid',
          );
      }
      return {
        summary: `${PATHOLOGICAL.length - refused} patterns answered on ${run.length + 1} characters, ${refused} refused`,
      };
    },
  },
];

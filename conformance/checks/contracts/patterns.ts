import { checksOf } from './fork';
import { longText, oversizeDocuments } from './limit-probes';
import { schemaOf } from './samples';
import { expectInvalid, expectVerdicts, isValid } from './validation';

/** On a run of "a" that ends in "!", each takes a backtracking engine longer than any time-out. */
const PATHOLOGICAL = ['^(a+)+$', '^(a|a)*$', '^(a|aa)+$', '^(a*)*b$', '^(\\w+\\s?)*$', '^(.*a){24}$'];

const matching = (pattern: string) => [schemaOf({ properties: { a: { type: 'string', pattern } } })];

export const PATTERN_CHECKS = checksOf('registry', [
  {
    id: 'contracts/patterns/bounded-input',
    rule: 'Input size is bounded before any pattern runs.',
    remedy: 'Apply the limits while parsing, before the validator sees the value.',
    async run(fork) {
      const { limits } = fork.hello;
      await expectVerdicts(fork, 'no constraints', [schemaOf({})], ['{"a":"a"}'], []);
      await expectInvalid(fork, oversizeDocuments(limits));
      // An engine that ran first would never answer. To refuse the pattern is as safe as to bound its input.
      const schemas = matching('^(a|aa)+$');
      const loaded = await fork.offers('a pathological pattern', 'loadSchemas', { schemas });
      if (!loaded || fork.findings.length > 0) return;
      const text = `{"a":"${longText(limits)}!"}`;
      await expectInvalid(fork, { 'an over-long string against a pathological pattern': text });
    },
  },
  {
    id: 'contracts/patterns/linear-time',
    level: 'hardening',
    rule: 'A pathological pattern is refused at start-up, or answers a hostile string of a legal size.',
    remedy: 'Run patterns on a linear-time engine such as RE2, and refuse those that it cannot run.',
    async run(fork) {
      await expectVerdicts(fork, 'a plain pattern', matching('^a+$'), ['{"a":"aa"}'], ['{"a":"a!"}']);
      const { stringCharacters, stringBytes, payloadBytes } = fork.hello.limits;
      const length = Math.max(2, Math.min(5001, stringCharacters, stringBytes, payloadBytes - 19));
      const hostile = `{"a":"${'!'.padStart(length, 'a')}"}`;
      let answered = 0;
      for (const pattern of PATHOLOGICAL) {
        if (!(await fork.offers(pattern, 'loadSchemas', { schemas: matching(pattern) }))) continue;
        answered += 1;
        const matched = await isValid(fork, `a hostile string against ${pattern}`, hostile);
        fork.expect(!matched, `no match for ${pattern}`, 'valid');
      }
      const refused = PATHOLOGICAL.length - answered;
      return { summary: `${answered} patterns answered on ${length} characters, ${refused} refused` };
    },
  },
]);

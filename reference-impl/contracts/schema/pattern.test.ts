import fc from 'fast-check';
import { seeded } from '../../../test-support/contracts';
import { compilePattern } from './pattern';

const ATOMS = String.raw`a A b . \d \D \w \W \s \S \n \cJ \0 é 😀 \uD83D \u{1F600} \p{Lu} \P{L}
  [] [^] [aA] [^a-c] [\s\d] [^\W_] [\b] [😀-😂]`.split(/\s+/);
const QUANTIFIERS = ['', '', '', '*', '+', '?', '*?', '{0}', '{2}', '{1,2}', '{2,}'];

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(...ATOMS),
    fc.constantFrom(...ATOMS),
    tie('pattern').map((inner) => `(${inner})`),
  ),
  term: fc.oneof(
    {
      arbitrary: fc.tuple(tie('atom'), fc.constantFrom(...QUANTIFIERS)).map((parts) => parts.join('')),
      weight: 4,
    },
    fc.constantFrom('^', '$', '\\b', '\\B'),
  ),
  pattern: fc
    .array(fc.array(tie('term'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((branches) => branches.map((terms) => terms.join('')).join('|')),
}));
const text = fc.string({
  unit: fc.constantFrom(...'aaAb1_ \n\r\v\b\0\u00a0\u2028\ufefféÉ\u212a😀😁'),
  maxLength: 5,
});

test('a pattern matches exactly what ECMAScript matches', () => {
  fc.assert(
    fc.property(pattern, fc.boolean(), fc.array(text, { minLength: 10 }), (inner, whole, texts) => {
      const source = whole ? `^(?:${inner})$` : inner;
      // The search is spelled out, because V8 also tries between the halves of a surrogate pair.
      const [linear, builtIn] = [compilePattern(source), new RegExp(`^[^]*?(?:${source})`, 'u')];
      expect(texts.map((one) => linear.test(one))).toEqual(texts.map((one) => builtIn.test(one)));
    }),
    seeded(1000),
  );
});

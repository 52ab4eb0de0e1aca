import { excerpt } from '../../support/excerpt';
import { fingerprint, readJson, withDuplicateKey } from './exact-json';
import { checksOf } from './fork';
import { MALFORMED } from './malformed';
import { ownEnvelope } from './own-envelope';
import { parsing } from './samples';

const SOUND: Record<string, string> = {
  'every kind of value': '{"a":[1,-2.5,1e2,true,false,null,"",{}],"b":{"c":[]}}',
  'spaces between tokens': ' {\t"a" :\r\n[ 1 , 2 ] }\n',
  'escapes and a surrogate pair': '{"a":"\\u0041\\n\\"\\\\\\/\\ud83d\\ude00\u00e9\u{1f600}\ufffd"}',
  'one key in two objects': '{"a":{"a":1},"b":[{"a":1},{"a":2}],"A":3}',
  'text that invites tidying': '{"a":[" b ","007","null","2026-01-02T03:04:05+01:00","e\u0301"]," a":null}',
  'wide numbers': '{"a":9007199254740993,"b":-9223372036854775808,"c":1234567890.123456789}',
};

export const PARSER_CHECKS = checksOf('encoder', [
  {
    id: 'contracts/parser/exact-values',
    rule: 'The parser reads sound JSON as it is, to the last digit.',
    remedy: 'Keep numbers as big integers, decimals or text.',
    async run(fork) {
      for (const [what, text] of Object.entries(SOUND)) {
        const { json } = await fork.accepts(what, 'parse', parsing(text));
        const same = fingerprint(readJson('what was parsed', json)) === fingerprint(readJson(what, text));
        fork.expect(same, `${what} to be read unchanged: ${text.trim()}`, excerpt(json));
      }
    },
  },
  {
    id: 'contracts/parser/no-repair',
    rule: 'The parser refuses duplicate keys, malformed UTF-8, trailing data, lone surrogates and non-finite numbers.',
    remedy:
      'Decode UTF-8 strictly, turn off every lenient feature, and check keys and strings after unescaping.',
    async run(fork) {
      await fork.accepts('a sound document', 'parse', parsing('{"a":1}'));
      for (const [what, content] of Object.entries(MALFORMED))
        await fork.refuses(what, 'parse', parsing(content));
      const envelope = await ownEnvelope(fork);
      for (const [what, content] of Object.entries(MALFORMED))
        await fork.refuses(`${what} in an envelope`, 'parse', parsing(envelope.around(content), 'envelope'));
      const text = envelope.bytes.toString();
      await fork.refusesEach('parse', {
        'a second document after an envelope': parsing(`${text}{}`, 'envelope'),
        'a duplicate first member of an envelope': parsing(withDuplicateKey(text), 'envelope'),
      });
    },
  },
]);

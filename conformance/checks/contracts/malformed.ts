const inString = (...bytes: number[]): Buffer =>
  Buffer.concat([Buffer.from('{"a":"'), Buffer.from(bytes), Buffer.from('"}')]);

/** Documents that lenient parsers accept or repair. Each is an object, as some parsers take nothing else. */
export const MALFORMED: Record<string, string | Buffer> = {
  'a duplicate key': '{"a":1,"a":2}',
  'a duplicate key with an equal value': '{"a":1,"a":1}',
  'a duplicate key after null': '{"a":null,"b":0,"a":2}',
  'a duplicate key spelled with an escape': '{"a":1,"\\u0061":2}',
  'a duplicate key deep inside': '{"a":[{"b":1,"b":2}]}',
  'a stray continuation byte': inString(0x80),
  'a cut-off UTF-8 sequence': inString(0xe2, 0x82),
  'an overlong UTF-8 sequence': inString(0xc0, 0xaf),
  'a surrogate encoded in UTF-8': inString(0xed, 0xa0, 0x80),
  'a code point past U+10FFFF': inString(0xf4, 0x90, 0x80, 0x80),
  'a document in UTF-16': Buffer.from('{"a":1}', 'utf16le'),
  'a second document': '{"a":1}{"a":2}',
  'trailing text': '{"a":1} x',
  'a trailing NUL': '{"a":1}\0',
  'a trailing brace': '{"a":1}}',
  'an escaped high surrogate alone': '{"a":"\\ud800"}',
  'an escaped low surrogate alone': '{"a":"x\\uDC00"}',
  'a lone surrogate in a key': '{"\\ud800":1}',
  NaN: '{"a":NaN}',
  Infinity: '{"a":Infinity}',
  '-Infinity': '{"a":-Infinity}',
  'a trailing comma': '{"a":1,}',
  'a comment': '{"a":1/* b */}',
  'single quotes': "{'a':1}",
  'a leading zero': '{"a":01}',
  'a raw line break in a string': '{"a":"\n"}',
  'an unfinished document': '{"a":[1',
  'an empty document': '',
};

/** Ordinary data that templating, tidying and reviving code tends to alter. */
export const EASILY_ALTERED = JSON.stringify({
  replacement: "$& $' $$ $1 %s %20 a+b",
  markup: '<b>&amp;</b>',
  spacing: '  two  spaces\tand\r\nlines\n',
  decomposed: 'e\u0301 \ufb01',
  lookalikes: ['2024-02-29T12:00:00.123456+02:00', '007', 'true', 'null', '[1]'],
  falsy: { zero: 0, no: false, text: '' },
  snake_case: 1,
  camelCase: 2,
  repeated: [2, 1, 2],
});

/** Past a 64 KiB column or buffer, with characters of several bytes across any boundary. */
export const LONG_TEXT = JSON.stringify('注文 and 🧾 and more '.repeat(4_000));

/** What changes when it is parsed and written again. */
export const AWKWARD_CONTENTS = [
  '{"integer":9007199254740993,"decimal":1234567890.123456789012345}',
  '{"none":null,"nested":{"none":null,"list":[null]}}',
  '{"list":[],"object":{}}',
  '"é€😀"',
];

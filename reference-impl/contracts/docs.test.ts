import { readFileSync } from 'node:fs';
import { transformSync } from '@swc/core';
import { docBlocks, docPage } from '../../test-support/doc-blocks';
import * as contracts from '.';
import { CLAIMS } from './evidence/claims';
import { FORMATS } from './schema/formats';

test.each(['contracts.md#The library', 'contracts.md#Schemas'])(
  'the example in %s prints what the page shows',
  (page) => {
    const { code } = transformSync(docBlocks(page, 'ts')[0], {
      jsc: { target: 'es2023', parser: { syntax: 'typescript' } },
      module: { type: 'commonjs' },
    });
    let printed = '';
    new Function('require', 'exports', 'console', code)(
      () => contracts,
      {},
      {
        log: (...words) => (printed += `${words.join(' ')}\n`),
      },
    );
    expect(printed).toBe(docBlocks(page, 'text')[0]);
  },
);

test('the page lists every card, limit, claim, refusal and format', () => {
  const page = docPage('contracts.md').replace(/ +/g, ' ');
  const codes = readFileSync(require.resolve('./refusal'), 'utf8').match(/(?<=\| ')\w+/g);
  const entries = [
    ...contracts.CAPABILITY_CARDS.map(({ id, role, readiness }) => `\`${id}\` | ${role} | ${readiness} |`),
    ...Object.entries(contracts.DEFAULT_LIMITS).map(
      ([name, limit]) => `\`${name}\` | ${limit.toLocaleString('en')} |`,
    ),
    ...[...CLAIMS.map(({ id }) => id), ...codes, ...Object.keys(FORMATS)].map((name) => `\`${name}\``),
  ];
  expect(entries.filter((entry) => !page.includes(entry))).toEqual([]);
});

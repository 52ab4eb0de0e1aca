import { inspect } from 'node:util';
import { encodingOf } from './encoding-of';

const secret = 'mk0123456789abcd';
const bytesAt = (offset) => Buffer.from(`${'?'.repeat(offset)}${secret}"}`);

test.each([
  ['plain text', secret.toUpperCase()],
  ...[0, 1, 2].map((offset) => ['base64', bytesAt(offset).toString('base64')]),
  ['base64', bytesAt(1).toString('base64url').replace(/.{8}/g, '$&\\r\\n')],
  ['hex', `\\x${bytesAt(1).toString('hex')}`],
  ['hex', inspect(bytesAt(1))],
  ['a list of bytes', JSON.stringify(bytesAt(1))],
  ['a list of bytes', JSON.stringify(new Uint8Array(bytesAt(1)))],
  ['a list of bytes', inspect(new Uint8Array(bytesAt(1)))],
])('finds a secret as %s in %s', (encoding, text) => {
  expect(encodingOf(secret, `value=${text}`)).toBe(encoding);
});

test('does not take a similar text for the secret', () => {
  const other = Buffer.from('mk0123456780abcd');
  const forms = ['utf8', 'base64', 'hex'].map((encoding) => other.toString(encoding));
  expect(encodingOf(secret, [...forms, other.join()].join('\n'))).toBeUndefined();
});

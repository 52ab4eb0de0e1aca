// What can be seen only from outside a process: its heap, and the files that it needs.
import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { buildSync } from 'esbuild';
import { packageFile } from '../../conformance/support/package-file';

const node = (args, input?) =>
  execFileSync(process.execPath, args, { input, cwd: tmpdir(), encoding: 'utf8', timeout: 60_000 });

test('under a 256 MB heap, input far past each limit is refused with its path and the limit', () => {
  const script = packageFile('dist', 'fixtures', 'contracts', 'far-past-limits.js');
  expect(node(['--max-old-space-size=256', script]).trim().split('\n')).toEqual([
    'writer, string → $.value: exceeds the stringCharacters limit of 65536',
    'writer, string bytes → $.value: exceeds the stringBytes limit of 131072',
    'writer, list → $.value: exceeds the arrayLength limit of 10000',
    'writer, one list many times → $.value[8][7378]: exceeds the payloadBytes limit of 786432',
    'writer, digits → $.value: exceeds the numberCharacters limit of 100',
    'writer, exponent → $.value: exceeds the numberExponent limit of 400',
    'writer, metadata → correlationId: exceeds the limit of 1024 UTF-16 units',
    'parser, payload → $: exceeds the payloadBytes limit of 786432',
    'parser, envelope → $: exceeds the envelopeBytes limit of 1000000',
    `parser, depth → $${'[0]'.repeat(32)}: exceeds the depth limit of 32`,
    'parser, string → $.value: exceeds the stringCharacters limit of 65536',
    'parser, array → $.value: exceeds the arrayLength limit of 10000',
    'parser, object → $.value: exceeds the objectSize limit of 256',
    'parser, digits → $.value: exceeds the numberCharacters limit of 100',
    'parser, exponent → $.value: exceeds the numberExponent limit of 400',
    'registry, payload → $: exceeds the payloadBytes limit of 786432',
    'registry, schema → schemas[0]: exceeds the limit of 786432 bytes',
  ]);
});

describe('in a minified bundle, with no file beside it', () => {
  const contents = `
    const { createSchemaRegistry, sha256 } = require('./dist/reference-impl/contracts');
    const bytes = Buffer.from('{"$id":"urn:test:a","pattern":"^a+$"}');
    try {
      const { validate } = createSchemaRegistry([{ bytes, sha256: sha256(bytes) }]);
      console.log(['"aa"', '"ab"'].map((text) => validate('urn:test:a', Buffer.from(text)).valid).join());
    } catch (error) {
      console.log(error.code);
    }`;
  const bundle = () =>
    buildSync({
      stdin: { contents, resolveDir: packageFile() },
      bundle: true,
      minify: true,
      platform: 'node',
      write: false,
    }).outputFiles[0].text;

  test('the registry starts and validates', () => {
    expect(node(['-'], bundle())).toBe('true,false\n');
  });

  test('an edited meta-schema stops it', () => {
    const edited = bundle().replace('Validation vocabulary meta-schema', 'Edited');
    expect(node(['-'], edited)).toBe('META_SCHEMA_MISMATCH\n');
  });
});

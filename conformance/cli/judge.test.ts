import { spawnSync } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { docBlocks } from '../../test-support/doc-blocks';
import { TemporaryDirectory } from '../services/local';
import { packageFile } from '../support/package-file';

const [example] = docBlocks('formats.md', 'jsonl');
const directory = new TemporaryDirectory('judge');
afterAll(() => directory.remove());

function judge(text, ...flags) {
  const file = path.join(directory.path, 'a history.jsonl');
  if (text !== undefined) writeFileSync(file, text);
  const args = [
    packageFile('dist/conformance/cli/main.js'),
    'judge',
    text === undefined ? `${file}.gone` : file,
    ...flags,
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return { status, output: (stdout + stderr).trim() };
}

test("prints what the manual shows for the manual's history", () => {
  expect(judge(example)).toEqual({ status: 1, output: docBlocks('formats.md', 'text')[0].trim() });
});

test('judges under other promises, and reads a file with a BOM and CRLF', () => {
  const saved = `\uFEFF${example.replaceAll('\n', '\r\n')}\r\n`;
  expect(judge(saved, '--ordering', 'none')).toEqual({
    status: 0,
    output: expect.stringContaining('no anomaly'),
  });
});

test.each([
  ['a history that was cut short', example.replace(/.*"deadline".*/, ''), /ends before its deadline/],
  ['a later format', example.replace('"formatVersion":2', '"formatVersion":3'), /line 1: format version 3/],
  ['a report', '{"formatVersion":1}', /not a history/],
  ['a damaged entry', example.replace('"tx":2', '"tx":"2"'), /line 5: entry\/tx must be integer/],
  ['a contradiction', example.replace('"tx":2', '"tx":1'), /begins transaction 1 again/],
  ['an empty file', '', /is empty/],
  ['a missing file', undefined, /ENOENT/],
])('gives no verdict on %s', (_, text, message) => {
  expect(judge(text, '--ordering', 'none')).toEqual({ status: 2, output: expect.stringMatching(message) });
});

test.each([
  ['a history', (file) => truncateSync(file, 255 << 20), /255 MiB of history.*--max-old-space-size=2040/],
  ['a line', (file) => writeFileSync(file, `[${'{},'.repeat(5e6)}0]`), /maximum buffer/],
])('refuses %s that the heap could not hold', (_, grow, message) => {
  const file = path.join(directory.path, 'large.jsonl');
  writeFileSync(file, example);
  grow(file);
  const args = ['--max-old-space-size=256', packageFile('dist/conformance/cli/main.js'), 'judge', file];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

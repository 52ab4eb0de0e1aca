import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { saveHistory } from '../conformance/history/history-file';
import { docBlocks } from '../test-support/doc-blocks';
import { scratchProject } from '../test-support/scratch-project';
import { awkwardScript, runScripts } from '../test-support/scripted-run';
import { writeReports } from './write-reports';

const header = JSON.parse(docBlocks('formats.md', 'jsonl')[0].split('\n')[0]);

test.each([
  ['index.html', '<title>How we use outbox-conformance</title>'],
  ['report.json', '{ "formatVersion": 1 }'],
  ['junit.xml', '<testsuites name="jest tests"/>'],
  ['summary.md', '# Notes'],
  ['code-quality.json', '[{ "check_name": "no-undef", "description": "x is not defined" }]'],
])("another tool's %s is never overwritten", async (name, text) => {
  const directory = scratchProject({ [name]: text });
  const report = await runScripts([{ id: 'a' }]);
  expect(() => writeReports(report, directory)).toThrow(`${name} would be overwritten`);
  expect([readdirSync(directory), readFileSync(path.join(directory, name), 'utf8')]).toEqual([[name], text]);
});

test('reports with findings are replaced', async () => {
  const directory = scratchProject();
  writeReports(await runScripts([awkwardScript]), directory);
  writeReports(await runScripts([{ id: 'a' }]), directory);
  expect(readFileSync(path.join(directory, 'code-quality.json'), 'utf8')).toBe('[]\n');
});

test("only the histories of the report's own run stay, and whatever the user put there", async () => {
  const directory = scratchProject({ 'histories/notes.jsonl': '{"check":"black-box/notes","seed":1}' });
  const file = (name) => path.join(directory, 'histories', `${name}.jsonl`);
  const save = (name, seed) =>
    saveHistory(file(name), { header: { ...header, check: `black-box/${name}`, seed }, entries: [] });
  await Promise.all([save('current', 2), save('other-seed', 1), save('not-selected', 2)]);
  copyFileSync(file('other-seed'), file('keep-this'));

  const scripts = [{ id: 'black-box/current' }, { id: 'black-box/other-seed' }];
  writeReports(await runScripts(scripts, { seed: 2 }), directory);

  expect(readdirSync(path.dirname(file('any')))).toEqual(['current.jsonl', 'keep-this.jsonl', 'notes.jsonl']);
  await expect(save('notes', 2)).rejects.toThrow('notes.jsonl would be overwritten');
});

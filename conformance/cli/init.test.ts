import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratchProject } from '../../test-support/scratch-project';
import { cli } from '../../test-support/skeleton';

let project;
beforeEach(() => void (project = scratchProject()));

const inProject = (...segments) => path.join(project, ...segments);

test('makes the folder that it is given, and says that the subject is a sample', () => {
  const { status, stdout } = cli(['init', 'my service', '--language', 'python'], project);

  expect(status).toBe(0);
  expect(stdout).toContain('That checks a sample relay. To check yours, edit outbox-driver/driver.py');
  expect(readdirSync(inProject('my service'), { recursive: true }).sort()).toEqual([
    'outbox-conformance.config.json',
    'outbox-driver',
    ...['.gitignore', 'driver.py', 'relay.py', 'requirements.txt'].map((name) => `outbox-driver/${name}`),
  ]);
});

test('writes nothing at all when the skeleton would replace something', () => {
  mkdirSync(inProject('outbox-driver'));
  writeFileSync(inProject('outbox-driver/driver.ts'), 'mine');

  const { status, stderr } = cli(['init'], project);

  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining('outbox-driver exists, so nothing was written'),
  ]);
  expect(readdirSync(project)).toEqual(['outbox-driver']);
  expect(readFileSync(inProject('outbox-driver/driver.ts'), 'utf8')).toBe('mine');
});

test('keeps a config that exists, and shows what to add to it', () => {
  writeFileSync(inProject('outbox-conformance.config.ts'), 'mine');

  const { status, stdout } = cli(['init', '--subject', 'adapter'], project);

  expect([status, stdout]).toEqual([0, expect.stringContaining('"module": "./outbox-adapter/adapter.ts"')]);
  expect(readdirSync(project).sort()).toEqual(['outbox-adapter', 'outbox-conformance.config.ts']);
  expect(readFileSync(inProject('outbox-conformance.config.ts'), 'utf8')).toBe('mine');
});

test('an unknown language is refused with the choices', () => {
  const { status, stderr } = cli(['init', '--language', 'cobol'], project);
  expect([status, stderr]).toEqual([2, expect.stringContaining('typescript, java, python')]);
  expect(readdirSync(project)).toEqual([]);
});

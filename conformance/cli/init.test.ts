import { readdirSync } from 'node:fs';
import path from 'node:path';
import { read, scratchProject } from '../../test-support/scratch-project';
import { cli } from '../../test-support/skeleton';

test('makes the folder that it is given, and says that the subject is a sample', () => {
  const project = scratchProject();
  const { status, stdout } = cli(['init', 'my service', '--language', 'python'], project);

  expect(status).toBe(0);
  expect(stdout).toContain('That checks a sample relay. To check yours, edit outbox-driver/driver.py');
  expect(readdirSync(path.join(project, 'my service'), { recursive: true }).sort()).toEqual([
    'outbox-conformance.config.json',
    'outbox-driver',
    ...['.gitignore', 'driver.py', 'relay.py', 'requirements.txt'].map((name) => `outbox-driver/${name}`),
  ]);
});

test('writes nothing at all when the skeleton would replace something', () => {
  const project = scratchProject({ 'outbox-driver/driver.ts': 'mine' });

  const { status, stderr } = cli(['init'], project);

  expect(status).toBe(2);
  expect(stderr).toContain('outbox-driver exists, so nothing was written');
  expect(readdirSync(project)).toEqual(['outbox-driver']);
  expect(read(project, 'outbox-driver/driver.ts')).toBe('mine');
});

test('keeps a config that exists, and shows what to add to it', () => {
  const project = scratchProject({ 'outbox-conformance.config.ts': 'mine' });

  const { status, stdout } = cli(['init', '--subject', 'adapter'], project);

  expect([status, stdout]).toEqual([0, expect.stringContaining('"module": "./outbox-adapter/adapter.ts"')]);
  expect(readdirSync(project).sort()).toEqual(['outbox-adapter', 'outbox-conformance.config.ts']);
  expect(read(project, 'outbox-conformance.config.ts')).toBe('mine');
});

test('an unknown language is refused with the choices', () => {
  const project = scratchProject();
  const { status, stderr } = cli(['init', '--language', 'cobol'], project);
  expect([status, stderr]).toEqual([2, expect.stringContaining('typescript, java, python')]);
  expect(readdirSync(project)).toEqual([]);
});

test('the contracts sample is refused in a language that has none, and nothing is written', () => {
  const project = scratchProject();
  const { status, stderr } = cli(['init', '--subject', 'contracts'], project);
  expect([status, stderr]).toEqual([2, expect.stringContaining('needs --language java')]);
  expect(readdirSync(project)).toEqual([]);
});

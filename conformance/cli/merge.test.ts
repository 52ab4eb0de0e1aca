import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { scriptedSuite } from '../../fixtures/scripted/suite';
import { checkoutFolder } from '../../reports/ci/annotations';
import { writeReports } from '../../reports/write-reports';
import { reportIn } from '../../test-support/merged-runs';
import { scratchProject } from '../../test-support/scratch-project';
import { awkwardScript, failing, runScripts, trait } from '../../test-support/scripted-run';
import { runConformance } from '../runner/run-conformance';
import { packageFile } from '../support/package-file';
import { addMergeCommand } from './merge';
import { createProgram } from './program';

const CLI = packageFile('dist', 'fixtures', 'scripted', 'cli.js');
const CONFIG = 'outbox-conformance.config.json';
const passing = ['a', 'b', 'c', 'd'].map((id) => ({ id }));
const read = (...parts) => readFileSync(path.join(...parts), 'utf8');
const command = (cwd, ...args) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd, env: {}, encoding: 'utf8' });

/** Its subject leaves notes, and its conclusion names all that it was given. */
const suite = {
  ...scriptedSuite,
  subjects: (...args) =>
    scriptedSuite.subjects(...args).map((subject) => ({
      ...subject,
      conclude: () => ({ notes: { word: 'noted' }, unsupportedClaims: [{ id: 'own', text: 'Its own.' }] }),
    })),
  conclude: (results, leftOut, { word }) => ({
    unsupportedClaims: [
      { id: 'seen', text: `${word} ${[...results, ...leftOut].map(({ id }) => id).join()}` },
    ],
  }),
};

const run = (scripts, options) => runScripts(scripts, { suites: [suite], seed: 1, ...options });

function saved(report) {
  const folder = scratchProject();
  writeReports(report, folder, { project: tmpdir(), checkout: checkoutFolder(process.env) });
  return folder;
}

const part = async (scripts, index, total, options) =>
  saved(await run(scripts, { shard: { index, total }, ...options }));
const parts = (scripts, total, options) =>
  Promise.all(Array.from({ length: total }, (_, at) => part(scripts, at + 1, total, options)));

/** The command, in this process. Returns its folder. */
function merge(...args) {
  const out = scratchProject();
  const program = createProgram();
  addMergeCommand(program, [suite]);
  const { env } = process;
  process.env = {};
  const writes = [process.stdout, process.stderr].map((stream) =>
    jest.spyOn(stream, 'write').mockReturnValue(true),
  );
  try {
    program.parse(['merge', ...args, '--out', out], { from: 'user' });
  } finally {
    writes.forEach((write) => write.mockRestore());
    process.env = env;
  }
  const { exitCode } = process;
  process.exitCode = undefined;
  expect(exitCode).toBe(reportIn(out).exitCode);
  return out;
}

const timeless = (folder) =>
  Object.fromEntries(
    readdirSync(folder).map((name) => [
      name,
      read(folder, name).replace(/\d{4}-[\d-]+T[\d:.]+Z|(Ms": |time=")[\d.]+|[\d.]+ m?s\b/g, ''),
    ]),
  );

const waiving = (...checks) => ({
  formatVersion: 1,
  waived: checks.map((check) => ({ check, reason: 'known' })),
});
const throwing = (id) => ({
  id,
  findings: [{ expected: 'x', observed: 'y', exception: { message: 'boom', stack: 'boom' } }],
});
const losing = (id) => ({ id, findings: [{ expected: 'x', observed: id, harm: 'lost', fix: 'Keep it.' }] });
const notRun = { id: 'n', notRun: 'no Kafka' };
const leftOut = (id) => ({ id, leftOut: 'it has no lease' });

describe.each([
  ['a pass', 0, [...passing, leftOut('l'), leftOut('m'), { id: 'long', seconds: 9 }], {}],
  ['failures', 1, [...passing, failing('f'), trait('t', 'new', 'old'), throwing('x'), throwing('y')], {}],
  ['one cause in several parts', 1, [losing('x'), losing('y'), failing('f'), losing('z')], {}],
  ["a subject's awkward text", 1, [...passing, { ...awkwardScript, timeline: [] }], {}],
  ['a waived failure', 0, [...passing, failing('f')], { baseline: waiving('f') }],
  ['a stale baseline', 1, [...passing, failing('f')], { baseline: waiving('d', 'f', 'typo', 'a') }],
  [
    'a check that drops out',
    1,
    [...passing, leftOut('l')],
    { baseline: { formatVersion: 1, leftOut: { scripted: { checks: {} } } } },
  ],
  ['a warning', 0, [...passing, { ...failing('h'), level: 'hardening' }], {}],
  ['a check that did not run', 2, [...passing, notRun], {}],
  ['one that is allowed not to', 0, [...passing, notRun], { allowIncomplete: true }],
  ['no check that ran', 2, [notRun, leftOut('l')], { allowIncomplete: true }],
  ['a problem of the run', 2, [...passing, { id: 'p', act: 'setup-error' }], {}],
  ['a selection', 0, [...passing, failing('f')], { only: ['!f', '!b'] }],
  [
    '--bail',
    1,
    [{ id: 'first' }, failing('f'), leftOut('l'), failing('g'), { id: 'e' }, ...passing],
    { bail: true },
  ],
])('with %s', (name, exitCode, scripts, options) => {
  test.each(name === 'a pass' ? [1, 3, 8] : [3])(
    'the merge of %i parts writes the files of one whole run',
    async (total) => {
      const whole = await run(scripts, options);
      expect(whole.exitCode).toBe(exitCode);
      const folders = await parts(scripts, total, options);
      expect(timeless(merge(...folders.toReversed()))).toEqual(timeless(saved(whole)));
    },
  );
});

test('--allow-incomplete may be given to the merge alone', async () => {
  const folders = await parts([...passing, notRun], 2);
  expect(reportIn(merge(...folders, '--allow-incomplete'))).toMatchObject({ exitCode: 0, incomplete: true });
});

test('parts are balanced by the estimates of checks', async () => {
  const scripts = [
    ...passing,
    { id: 'long', seconds: 4 },
    { id: 'half', seconds: 2 },
    { id: 'e' },
    { id: 'f' },
  ];
  const ids = (await parts(scripts, 3)).map((folder) => reportIn(folder).checks.map(({ id }) => id));
  expect(ids).toEqual([['long'], ['c', 'half', 'e'], ['a', 'b', 'd', 'f']]);
});

test('the histories of the parts are copied, and no other file', async () => {
  const folders = await parts(passing, 2);
  const history = (check, seed) =>
    `${JSON.stringify({ format: 'outbox-conformance/history', check, seed })}\n`;
  const files = [
    { 'a.jsonl': history('a', 1), 'c.jsonl': history('c', 2) },
    { 'b.jsonl': history('b', 1), note: '' },
  ];
  folders.forEach((folder, at) =>
    cpSync(scratchProject(files[at]), path.join(folder, 'histories'), { recursive: true }),
  );
  const histories = path.join(merge(...folders), 'histories');
  expect([readdirSync(histories), read(histories, 'b.jsonl')]).toEqual([
    ['a.jsonl', 'b.jsonl'],
    history('b', 1),
  ]);
});

function repository(message) {
  const directory = scratchProject({ 'relay.js': '' });
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  execFileSync('git', ['init', '-q'], { cwd: directory });
  execFileSync('git', ['add', '.'], { cwd: directory });
  execFileSync('git', [...identity, 'commit', '-q', '-m', message], { cwd: directory });
  return directory;
}

test('parts count only for the commit that is checked out, and with the same uncommitted changes', async () => {
  const directory = repository('one');
  const partWith = (index, source) => {
    writeFileSync(path.join(directory, 'relay.js'), source);
    return part(passing, index, 2, { directory });
  };
  const [first, second, other] = [await partWith(1, 'a'), await partWith(2, 'a'), await partWith(2, 'b')];
  const mergeIn = (cwd, ...folders) => command(cwd, 'merge', ...folders, '--out', scratchProject());
  const refusal = (words) => ({ status: 2, stderr: expect.stringMatching(words) });
  expect([mergeIn(directory, first, second).status, mergeIn(scratchProject(), first, second).status]).toEqual(
    [0, 0],
  );
  expect(mergeIn(directory, first, other)).toMatchObject(refusal(/other uncommitted changes/));
  expect(mergeIn(repository('two'), first, second)).toMatchObject(refusal(/and this checkout is of/));
  writeFileSync(path.join(directory, 'part-1.log'), '');
  expect(mergeIn(directory, first, await partWith(2, 'a')).status).toBe(0);
  writeFileSync(path.join(directory, 'new.ts'), '');
  expect(mergeIn(directory, first, await partWith(2, 'a'))).toMatchObject(refusal(/untracked sources/));
});

test("without git, the CI job's commit tells parts apart, and with neither the merge warns", () => {
  const cwd = scratchProject({ [CONFIG]: JSON.stringify({ scripted: passing }) });
  const merged = (...commits) => {
    for (const [at, CI_COMMIT_SHA] of commits.entries()) {
      const flags = ['--shard', `${at + 1}/2`, '--out', `part${at}`];
      spawnSync(process.execPath, [CLI, 'run', ...flags], { cwd, env: { CI_COMMIT_SHA } });
    }
    return command(cwd, 'merge', 'part0', 'part1');
  };
  expect(merged('a', 'b')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another revision (b against a)'),
  });
  expect(merged(undefined, undefined)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('no git revision'),
  });
});

async function edited(change) {
  const folder = await part(passing, 2, 2);
  const report = reportIn(folder);
  change(report);
  writeFileSync(path.join(folder, 'report.json'), JSON.stringify(report));
  return folder;
}

test.each([
  [/missing: 2\/2/, () => []],
  [/Part 1\/2 is repeated/, () => parts(passing, 2)],
  [/another number of parts \(3 against 2\)/, () => part(passing, 2, 3)],
  [/another seed \(2 against 1\)/, () => part(passing, 2, 2, { seed: 2 })],
  [/another revision/, () => part(passing, 2, 2, { directory: repository('one') })],
  [/another profile/, () => part(passing, 2, 2, { profile: 'strict' })],
  [/another config \(under scripted\)\.$/, () => part([{ id: 'a', log: 'x' }, ...passing.slice(1)], 2, 2)],
  [/another baseline/, () => part(passing, 2, 2, { baseline: waiving('a') })],
  [/another selection/, () => part(passing, 2, 2, { only: ['!d'] })],
  [/another --bail/, () => part(passing, 2, 2, { bail: true })],
  [/another --point/, () => part(passing, 2, 2, { point: 'retry/3/kill' })],
  [
    /in no part, or in several: b, d/,
    () => part(passing, 2, 2, { listener: { planned: () => JSON.parse('') } }),
  ],
  [/holds no part/, async () => saved(await run(passing))],
  [
    /did not finish.*--update-baseline does not go with --shard/,
    () => part(passing, 2, 2, { updateBaseline: true }),
  ],
  [/does not exist/, () => scratchProject()],
  [/could not be read as a report/, () => scratchProject({ 'report.json': '{"formatVersion": 1, "su' })],
  [/could not be read as a report/, () => scratchProject({ 'report.json': 'null' })],
  [/was changed after its run/, () => edited(({ checks }) => checks.pop())],
  [/was changed after its run/, () => edited(({ part }) => delete part.forMerge.outline)],
  [/not in version 1/, () => edited(({ part }) => part.forMerge.formatVersion++)],
  [/another release \(0.1.0/, () => edited(({ suite }) => (suite.version = '0.1.0'))],
  [/from release 9/, () => edited(({ suite }) => (suite.version = '9'))],
  [
    /different versions of kafka/,
    () =>
      edited(
        (report) =>
          (report.services = ['3', '4'].map((version) => ({ name: 'kafka', source: 'url', version }))),
      ),
  ],
])('there is no verdict where the merge says %s', async (words, others) => {
  const report = reportIn(merge(await part(passing, 1, 2), ...[await others()].flat()));
  expect(report).toMatchObject({ exitCode: 2, verdict: 'no-verdict', checks: [] });
  expect(report.problems[0]).toMatch(words);
});

test('parts agree on a seed and a config from checkouts in different places, and each commit has its seed', async () => {
  const origin = repository('one');
  const clone = path.join(scratchProject(), 'deeper', 'clone');
  cpSync(origin, clone, { recursive: true });
  const inCheckout = async (root, index) => {
    const directory = path.join(root, 'gate');
    mkdirSync(directory);
    const scripted = [{ id: 'a', log: `-cp ${directory}/a.jar:${root}/b.jar` }, { id: 'b' }];
    const config = { scripted, services: { postgres: { url: `postgres://127.0.0.${index}/db` } } };
    return saved(await runConformance(config, { directory, suites: [suite], shard: { index, total: 2 } }));
  };
  command(clone, 'merge', await inCheckout(origin, 1), await inCheckout(clone, 2), '--out', 'merged');
  const merged = reportIn(path.join(clone, 'merged'));
  expect(merged).toMatchObject({ problems: [], verdict: 'passed' });
  expect(reportIn(await inCheckout(repository('two'), 1)).seed).not.toBe(merged.seed);
});

describe('from the command line', () => {
  test('no part looks like a pass, and the merge is one', () => {
    const directory = scratchProject({ [CONFIG]: { scripted: [...passing, notRun] } });
    const { status, stdout } = command(
      directory,
      'run',
      '--shard',
      '1/2',
      '--out',
      '1',
      '--allow-incomplete',
    );
    expect([status, stdout]).toEqual([
      0,
      expect.stringContaining('Verdict: NONE YET, part 1/2 awaits the merge'),
    ]);
    expect(stdout + Object.values(timeless(path.join(directory, '1'))).join()).not.toMatch(/PASSED|<error/);
    expect(reportIn(directory, '1')).toMatchObject({ verdict: 'no-verdict', part: { index: 1, total: 2 } });

    command(directory, 'run', '--shard', '2/2', '--out', '2');
    expect(command(directory, 'merge', '1', '2', '--out', '1').stderr).toContain('holds a part');
    expect(command(directory, 'merge', '1', '2', '--out', 'all', '--allow-incomplete').stdout).toContain(
      'Verdict: PASSED, but incomplete (1 not run, 4 passed',
    );
    expect(command(directory, 'merge', '--out', 'all').status).toBe(2);
    expect(reportIn(directory, 'all').verdict).toBe('no-verdict');
  });

  test('a part that crashed leaves no verdict, even beside one that failed', () => {
    const directory = scratchProject({ [CONFIG]: { scripted: [failing('a'), { id: 'b', act: 'exit' }] } });
    expect(command(directory, 'run', '--shard', '1/2', '--out', '1')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('FAILED in part 1/2'),
    });
    command(directory, 'run', '--shard', '2/2', '--out', '2');
    expect(command(directory, 'merge', '1', '2')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('2 (part 2/2) did not finish. The process ended before the run did.'),
    });
  });

  test.each(['0/2', '3/2'])('--shard %s is refused', (shard) => {
    expect(command(scratchProject(), 'run', '--shard', shard)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Give I/N'),
    });
  });
});

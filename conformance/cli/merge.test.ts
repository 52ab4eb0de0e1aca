import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { scriptedSuite } from '../../fixtures/scripted/suite';
import { checkoutFolder } from '../../reports/ci/annotations';
import { writeReports } from '../../reports/write-reports';
import { reportIn } from '../../test-support/merged-runs';
import { read, repository, scratchProject } from '../../test-support/scratch-project';
import {
  awkwardScript,
  failing,
  losing,
  runScripts,
  scriptedCli,
  trait,
} from '../../test-support/scripted-run';
import { runConformance } from '../runner/run-conformance';
import { addMergeCommand } from './merge';
import { createProgram } from './program';

const CONFIG = 'outbox-conformance.config.json';
const passing = ['a', 'b', 'c', 'd'].map((id) => ({ id }));
const command = (cwd, ...args) => scriptedCli(cwd, args);
const ending = (status, words) => ({ status, stderr: expect.stringMatching(words) });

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
const lost = (id) => losing(id, { fix: 'Keep it.' });
const notRun = { id: 'n', notRun: 'no Kafka' };
const leftOut = (id) => ({ id, leftOut: 'it has no lease' });
const nothingLeftOut = { formatVersion: 1, leftOut: { scripted: { checks: {} } } };
const failingTwice = [{ id: 'first' }, failing('f'), leftOut('l'), failing('g'), { id: 'e' }, ...passing];

describe.each([
  ['a pass', 0, [...passing, leftOut('l'), leftOut('m'), { id: 'long', seconds: 9 }], {}],
  ['failures', 1, [...passing, failing('f'), trait('t', 'new', 'old'), throwing('x'), throwing('y')], {}],
  ['one cause in several parts', 1, [lost('x'), lost('y'), failing('f'), lost('z')], {}],
  ["a subject's awkward text", 1, [...passing, { ...awkwardScript, timeline: [] }], {}],
  ['a waived failure', 0, [...passing, failing('f')], { baseline: waiving('f') }],
  ['a stale baseline', 1, [...passing, failing('f')], { baseline: waiving('d', 'f', 'typo', 'a') }],
  ['a check that drops out', 1, [...passing, leftOut('l')], { baseline: nothingLeftOut }],
  ['a warning', 0, [...passing, { ...failing('h'), level: 'hardening' }], {}],
  ['a check that did not run', 2, [...passing, notRun], {}],
  ['one that is allowed not to', 0, [...passing, notRun], { allowIncomplete: true }],
  ['no check that ran', 2, [notRun, leftOut('l')], { allowIncomplete: true }],
  ['a problem of the run', 2, [...passing, { id: 'p', act: 'setup-error' }], {}],
  ['a selection', 0, [...passing, failing('f')], { only: ['!f', '!b'] }],
  ['--bail', 1, failingTwice, { bail: true }],
])('with %s', (name, exitCode, scripts, options) => {
  test.each(name === 'a pass' ? [1, 3, 8] : [3])('%i parts merge to the files of one run', async (total) => {
    const whole = await run(scripts, options);
    expect(whole.exitCode).toBe(exitCode);
    const folders = await parts(scripts, total, options);
    expect(timeless(merge(...folders.toReversed()))).toEqual(timeless(saved(whole)));
  });
});

test('--allow-incomplete may be given to the merge alone', async () => {
  const folders = await parts([...passing, notRun], 2);
  expect(reportIn(merge(...folders, '--allow-incomplete'))).toMatchObject({ exitCode: 0, incomplete: true });
});

test('parts are balanced by the estimates of checks', async () => {
  const seconds = { long: 4, half: 2 };
  const scripts = [...'abcd', 'long', 'half', ...'ef'].map((id) => ({ id, seconds: seconds[id] }));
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
  expect(readdirSync(histories)).toEqual(['a.jsonl', 'b.jsonl']);
  expect(read(histories, 'b.jsonl')).toBe(history('b', 1));
});

test('parts count only for the commit that is checked out, and with the same uncommitted changes', async () => {
  const directory = repository('one');
  const partWith = (index, source) => {
    writeFileSync(path.join(directory, 'relay.js'), source);
    return part(passing, index, 2, { directory });
  };
  const [first, second, other] = [await partWith(1, 'a'), await partWith(2, 'a'), await partWith(2, 'b')];
  const mergeIn = (cwd, ...folders) => command(cwd, 'merge', ...folders, '--out', scratchProject());
  for (const cwd of [directory, scratchProject()]) expect(mergeIn(cwd, first, second).status).toBe(0);
  expect(mergeIn(directory, first, other)).toMatchObject(ending(2, /other uncommitted changes/));
  expect(mergeIn(repository('two'), first, second)).toMatchObject(ending(2, /and this checkout is of/));
  writeFileSync(path.join(directory, 'part-1.log'), '');
  expect(mergeIn(directory, first, await partWith(2, 'a')).status).toBe(0);
  writeFileSync(path.join(directory, 'new.ts'), '');
  expect(mergeIn(directory, first, await partWith(2, 'a'))).toMatchObject(ending(2, /untracked sources/));
});

test("without git, the CI job's commit tells parts apart, and with neither the merge warns", () => {
  const cwd = scratchProject({ [CONFIG]: JSON.stringify({ scripted: passing }) });
  const merged = (...commits) => {
    for (const [at, CI_COMMIT_SHA] of commits.entries()) {
      scriptedCli(cwd, ['run', '--shard', `${at + 1}/2`, '--out', `part${at}`], { CI_COMMIT_SHA });
    }
    return command(cwd, 'merge', 'part0', 'part1');
  };
  expect(merged('a', 'b')).toMatchObject(ending(2, /another revision \(b against a\)/));
  expect(merged(undefined, undefined)).toMatchObject(ending(0, /no git revision/));
});

const secondPart = (options) => part(passing, 2, 2, options);
const twoKafkas = ['3', '4'].map((version) => ({ name: 'kafka', source: 'url', version }));

async function edited(change) {
  const folder = await secondPart();
  const report = reportIn(folder);
  change(report);
  writeFileSync(path.join(folder, 'report.json'), JSON.stringify(report));
  return folder;
}

test.each([
  [/missing: 2\/2/, () => []],
  [/Part 1\/2 is repeated/, () => parts(passing, 2)],
  [/another number of parts \(3 against 2\)/, () => part(passing, 2, 3)],
  [/another seed \(2 against 1\)/, () => secondPart({ seed: 2 })],
  [/another revision/, () => secondPart({ directory: repository('one') })],
  [/another profile/, () => secondPart({ profile: 'strict' })],
  [/another config \(under scripted\)\.$/, () => part([{ id: 'a', log: 'x' }, ...passing.slice(1)], 2, 2)],
  [/another baseline/, () => secondPart({ baseline: waiving('a') })],
  [/another selection/, () => secondPart({ only: ['!d'] })],
  [/another --bail/, () => secondPart({ bail: true })],
  [/another --point/, () => secondPart({ point: 'retry/3/kill' })],
  [/in no part, or in several: b, d/, () => secondPart({ listener: { planned: () => JSON.parse('') } })],
  [/holds no part/, async () => saved(await run(passing))],
  [/did not finish.*--update-baseline does not go with --shard/, () => secondPart({ updateBaseline: true })],
  [/does not exist/, () => scratchProject()],
  [/could not be read as a report/, () => scratchProject({ 'report.json': '{"formatVersion": 1, "su' })],
  [/could not be read as a report/, () => scratchProject({ 'report.json': 'null' })],
  [/was changed after its run/, () => edited(({ checks }) => checks.pop())],
  [/was changed after its run/, () => edited(({ part }) => delete part.forMerge.outline)],
  [/not in version 1/, () => edited(({ part }) => part.forMerge.formatVersion++)],
  [/another release \(0.1.0/, () => edited(({ suite }) => (suite.version = '0.1.0'))],
  [/from release 9/, () => edited(({ suite }) => (suite.version = '9'))],
  [/different versions of kafka/, () => edited((report) => (report.services = twoKafkas))],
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
    const { status, stdout } = command(directory, 'run', '--shard=1/2', '--out=1', '--allow-incomplete');
    expect(status).toBe(0);
    expect(stdout).toContain('Verdict: NONE YET, part 1/2 awaits the merge');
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
    const { status, stdout } = command(directory, 'run', '--shard', '1/2', '--out', '1');
    expect([status, stdout]).toEqual([1, expect.stringContaining('FAILED in part 1/2')]);
    command(directory, 'run', '--shard', '2/2', '--out', '2');
    const words = /2 \(part 2\/2\) did not finish\. The process ended before the run did\./;
    expect(command(directory, 'merge', '1', '2')).toMatchObject(ending(2, words));
  });

  test.each(['0/2', '3/2'])('--shard %s is refused', (shard) => {
    expect(command(scratchProject(), 'run', '--shard', shard)).toMatchObject(ending(2, /Give I\/N/));
  });
});

import { join } from 'node:path';
import { DEFECTS } from '../../../fixtures/contracts/broken/defects';
import { createDriver } from '../../../fixtures/contracts/reference/create-driver';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { docBlocks, docPage } from '../../../test-support/doc-blocks';
import { scratchProject } from '../../../test-support/scratch-project';
import { runConformance } from '../../runner/run-conformance';
import { packageFile } from '../../support/package-file';
import { RESULTS } from './replies';
import { contractsSuite } from './suite';

const directory = packageFile('dist', 'fixtures', 'contracts');
const run = (contracts, only?) =>
  runConformance({ contracts }, { directory, only, profile: 'strict', suites: [contractsSuite] });
const notPassed = ({ problems, checks }) => [...problems, ...checks.filter((one) => one.status !== 'passed')];
const said = (check) => check.findings.map(({ expected, observed }) => `${expected}; ${observed}`).join('\n');

describe('correct subjects', () => {
  test('the reference passes every check, its own bytes included', async () => {
    const report = await run({ module: 'reference/driver.js', referenceBytes: true });
    expect(notPassed(report)).toEqual([]);
    expect(report.checks).toHaveLength(contractsSuite.catalogue.length);
  });

  const otherLayout = { command: [process.execPath, 'correct/other-layout.js'] };

  test('a command with other bytes, limits and cards passes on properties', async () => {
    const report = await run(otherLayout);
    expect(notPassed(report)).toEqual([]);
    expect(report.checks).toHaveLength(contractsSuite.catalogue.length - 1);
    expect(report.unsupportedClaims.map(({ id }) => id)).toContain('contracts-reference-bytes');
  });

  test('and fails on each kind of vector once it opts in', async () => {
    const [check] = (await run({ ...otherLayout, referenceBytes: true }, ['contracts/reference-bytes']))
      .checks;
    for (const kind of ['key', 'schema digest', 'catalog digest', 'settings digest', 'envelope']) {
      expect(said(check)).toContain(`the reference's ${kind} for`);
    }
  });
});

describe('broken subjects', () => {
  testEveryCheckHasABrokenSubject(contractsSuite.catalogue, DEFECTS);

  test.each(Object.entries(DEFECTS))('%s is caught', async (name, { check, words, subject }) => {
    const { requestTimeoutMs } = subject;
    const contracts = { module: 'broken/driver.js', env: { DEFECT: name }, referenceBytes: true };
    const report = await run({ ...contracts, requestTimeoutMs }, [check]);
    expect(report.problems).toEqual([]);
    expect(report.checks.map(({ status }) => status)).toEqual(['failed']);
    expect(said(report.checks[0])).toMatch(words);
  });
});

describe('a driver that is incomplete or unwell', () => {
  function runWith(methods, ...only) {
    const create = JSON.stringify(join(directory, 'reference/create-driver.js'));
    const source = `const sound = require(${create}).createDriver();\nmodule.exports = { ...sound, ${methods} };`;
    const ids = only.map((id) => `contracts/${id}`);
    return run({ module: join(scratchProject({ 'driver.cjs': source }), 'driver.cjs') }, ids);
  }

  test('a missing capability is not-run, never a pass', async () => {
    const hello = `hello: () => ({ ...sound.hello(), capabilities: ['catalog'] })`;
    const report = await runWith(hello, 'bindings/unique-topics', 'parser/no-repair');
    expect(report.checks.map(({ status }) => status)).toEqual(['passed', 'not-run']);
    expect(report.exitCode).toBe(2);
  });

  test('a crash fails its own check, and the next gets a new process', async () => {
    const crash = 'forge: () => process.exit(3)';
    const report = await runWith(crash, 'catalog/compiler-only-values', 'parser/no-repair');
    expect(report.checks.map(({ status }) => status)).toEqual(['failed', 'passed']);
    expect(said(report.checks[0])).toContain('for a genuine contract; the driver exited with code 3');
  });

  test('a missing method is not taken for a refusal', async () => {
    const report = await runWith('parse: undefined', 'parser/no-repair');
    expect(said(report.checks[0])).toContain('no method "parse"');
  });

  test.each([
    [2 ** 31, { status: 'not-run', reason: expect.stringContaining('arrayLength') }],
    [500_000, { summary: expect.stringMatching(/only payloadBytes was shown to bound arrayLength$/) }],
  ])('a limit of %d, which no probe or no payload can reach, is named', async (arrayLength, result) => {
    const limits = `{ ...sound.hello().limits, arrayLength: ${arrayLength} }`;
    const report = await runWith(`hello: () => ({ ...sound.hello(), limits: ${limits} })`, 'limits/parser');
    expect(report.checks).toMatchObject([result]);
  });

  test.each([
    [`hello: () => ({ name: 'x', capabilities: [] })`, "required property 'limits'"],
    [`hello() { throw new Error('no licence'); }`, 'no licence'],
  ])('%s gives no verdict', async (methods, cause) => {
    const report = await runWith(methods, 'parser/no-repair');
    expect(report.exitCode).toBe(2);
    expect(report.problems.join()).toContain(cause);
  });
});

test('the protocol page has a row for every method', () => {
  const page = docPage('contracts.md#Checking your own');
  expect(Object.keys(RESULTS).filter((method) => !page.includes(`| \`${method}\``))).toEqual([]);
});

test("the protocol page's example is what the reference answers", () => {
  const lines = docBlocks('contracts.md#Checking your own', 'text')[0].trim().split('\n');
  const messages = lines.map((line) => JSON.parse(line.slice(2)));
  const answers = messages
    .filter(({ method }) => method)
    .map(({ method, params }) => createDriver()[method](params));
  expect(answers).toEqual(messages.filter(({ result }) => result).map(({ result }) => result));
});

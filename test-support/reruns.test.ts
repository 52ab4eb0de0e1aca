import { runConformance } from '../conformance/runner/run-conformance';
import { caughtIn, runToVerdict } from './reruns';

jest.mock('../conformance/runner/run-conformance', () => ({ runConformance: jest.fn() }));

const reportOf = (statuses) => ({
  checks: statuses.map((status, id) =>
    status === 'busy' ? { id, status: 'not-run', reason: 'The machine was so busy' } : { id, status },
  ),
});

test.each([
  [['busy', 'failed'], ['passed', 'failed'], 1],
  [['busy', 'failed'], ['passed', 'passed'], 0],
  [['busy', 'passed'], ['failed', 'failed'], 0],
  [['not-run', 'passed'], ['passed', 'passed'], 0],
])('a second run replaces no verdict: of %j and %j, run %i counts', async (first, second, counted) => {
  const reports = [first, second].map(reportOf);
  runConformance.mockReset().mockResolvedValueOnce(reports[0]).mockResolvedValueOnce(reports[1]);
  expect(await runToVerdict({}, {})).toBe(reports[counted]);
});

test.each([
  ['passed', 'other words', 1],
  ['failed', 'its words', 1],
  ['failed', 'other words', 2],
])('a broken subject that %s in %s runs %i times', async (status, told, runs) => {
  const run = jest.fn().mockResolvedValue({ status, told });
  await caughtIn(/its words/, run);
  expect(run).toHaveBeenCalledTimes(runs);
});

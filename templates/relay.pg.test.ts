import { GATING_RELAY_CHECKS, objections, runProject } from '../test-support/run-project';
import { describeSkeleton } from '../test-support/skeleton';

// The Java and Python skeletons are the example forks, and are tested beside them.
describeSkeleton('relay', 'typescript', (project) => {
  test('passes R0', async () => {
    const report = await runProject(project, { only: GATING_RELAY_CHECKS });
    expect([objections(report), report.verdict]).toEqual([[], 'passed']);
  }, 600_000);
});

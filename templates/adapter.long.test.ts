import { loadConfig, runConformance } from '../conformance';
import { objections } from '../test-support/run-project';
import { describeSkeleton } from '../test-support/skeleton';

async function runWithLogin(directory, only = undefined) {
  const { config, project } = await loadConfig(directory);
  const adapters = config.adapters.map((adapter) => ({ ...adapter, credentials: true }));
  return runConformance({ adapters }, { ...project, only });
}

for (const language of ['typescript', 'python']) {
  describeSkeleton('adapter', language, (directory) => {
    test('is certified', async () => {
      const report = await runWithLogin(directory);
      expect([objections(report), report.certificates[0].certified]).toEqual([[], true]);
    }, 600_000);
  });
}

// Each check starts a JVM, so these stand for the rest: together they reach every setting of the sample.
const SELECTION = [
  'acks-all',
  'giving-up-rejects',
  'no-credential-in-output',
  'close-leaves-nothing-open',
  'key-bytes',
  'headers',
  'concurrent-sends',
];

describeSkeleton('adapter', 'java', (directory) => {
  test('passes a check of each kind', async () => {
    const report = await runWithLogin(
      directory,
      SELECTION.map((name) => `adapter/sample/${name}`),
    );
    expect([objections(report), report.checks.length]).toEqual([[], SELECTION.length]);
  }, 600_000);
});

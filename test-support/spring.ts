import type { PlantedBug } from '../fixtures/spring/planted-bugs';
import { SpringProject } from '../fixtures/spring/project';
import { needsPrograms } from './needs';
import { objections } from './run-project';
import { scratchProject } from './scratch-project';

export const SPRING_TIMEOUT_MS = 2_400_000;
export const needsSpringTools = needsPrograms('javac', 'mvn', 'micromamba');

/** Call it inside a `describe`. */
export function emptyProject(options = {}) {
  const project = new SpringProject(scratchProject(), options);
  afterAll(() => project.close());
  return project;
}

const GRADLE_RESULTS = 'bootstrap/build/test-results/test/*.xml';

/** The names of the tests in a JUnit file, with the text of each failure. */
export function testsIn(xml: string): Record<string, string | undefined> {
  const cases = xml.matchAll(/<testcase name="([^"]+)"[^>]*?(?:\/>|>(.*?)<\/testcase>)/gs);
  return Object.fromEntries([...cases].map(([, name, body]) => [name, body?.match(/<failure.*/s)?.[0]]));
}

export function expectGatePassed(project: SpringProject, springBoot: string) {
  const report = project.report();
  expect([objections(report), report.profile, report.verdict]).toEqual([[], 'strict', 'passed']);
  expect(report.subjects.find(({ kind }) => kind === 'relay').details).toMatchObject({
    framework: expect.stringContaining(`Spring Boot ${springBoot}.`),
    profiles: 'prod',
    entryPoint: 'com.example.shop.bootstrap.OutboxScheduler#poll',
    context: expect.stringMatching(/^kept/),
    unexercised: expect.stringContaining('outbox.in-flight-timeout=5m'),
  });
  expect(Object.keys(testsIn(project.read('reports/outbox-conformance/junit.xml')))).toEqual(
    expect.arrayContaining([
      'relay/scheduler-delivers',
      'adapter/kafka/waits-for-ack',
      'architecture/core-manifest',
    ]),
  );
}

export async function withEdits<T>(
  project: SpringProject,
  edits: PlantedBug['edits'],
  use: () => Promise<T>,
) {
  const undoings = edits.map((edit) => project.edit(...edit));
  try {
    return await use();
  } finally {
    for (const undo of undoings.reverse()) undo();
  }
}

export async function expectCaught(project: SpringProject, { check, words, edits, byDefault }: PlantedBug) {
  const { status, output } = await withEdits(project, edits, () =>
    project.shell(`gradle check ${byDefault ? '' : '-Doutbox.profile=strict'} -Doutbox.only=${check}`),
  );
  expect(output).toContain(`FAILED ${check}`);
  expect(testsIn(project.read(GRADLE_RESULTS))).toEqual({
    [check]: expect.stringContaining(`${check} failed: Expected`),
    verdict: expect.stringMatching(/exit code.*Cause 1 of.*Fix.*Rerun.*index\.html/s),
  });
  expect(testsIn(project.read('reports/outbox-conformance/junit.xml'))[check]).toMatch(words);
  expect(status).toBe(1);
}

export const gradleTests = (project: SpringProject) => testsIn(project.read(GRADLE_RESULTS));

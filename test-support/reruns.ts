import { runConformance } from '../conformance/runner/run-conformance';

const isLostToLoad = ({ reason }) => reason?.startsWith('The machine was ');

/** Tests that run side by side may cost each other a verdict, which earns one more run. It counts only if it repeats every verdict of the first. */
export async function runToVerdict(config, options) {
  const first = await runConformance(config, options);
  if (!first.checks.some(isLostToLoad)) return first;
  const second = await runConformance(config, options);
  const isRepeated = ({ id, status }) => second.checks.some((one) => one.id === id && one.status === status);
  return first.checks.every((check) => isLostToLoad(check) || isRepeated(check)) ? second : first;
}

/** Timing may decide which effect of a flaw shows first, so a subject that was caught in other words runs once more. A pass does not. */
export async function caughtIn(words, run) {
  const first = await run();
  return ['failed', 'warned'].includes(first.status) && !words.test(first.told) ? await run() : first;
}

import { runConformance } from '../conformance/runner/run-conformance';
import { TemporaryDirectory } from '../conformance/services/local';
import { PLAIN_DIRECTORY } from '../fixtures/free-running/plain/config';

/** Runs black-box checks, named without their prefix, under the strict profile. */
export async function runBlackBox(blackBox, names, options = {}) {
  const out = new TemporaryDirectory('histories');
  try {
    const only = names.map((name) => `black-box/${name}`);
    const defaults = { directory: PLAIN_DIRECTORY, profile: 'strict', seed: 1, outDirectory: out.path };
    return await runConformance({ blackBox }, { ...defaults, only, ...options });
  } finally {
    out.remove();
  }
}

/** A test that a broken subject fails its check, for the right reason. */
export function testCaught(name, { check, words, subject, point }, define = test) {
  define(`caught: ${name}`, async () => {
    const { checks, problems } = await runBlackBox(subject, [check.replace('black-box/', '')], { point });
    expect(problems).toEqual([]);
    const { findings, reason, summary } = checks[0];
    expect(reason ?? (findings.map(({ observed }) => observed).join('\n') || summary)).toMatch(words);
    expect(checks[0].status).toBe('failed');
  });
}

/** The names of the checks that did not apply, but for those that a config must ask for. */
export function leftOut({ unsupportedClaims }) {
  const claims = unsupportedClaims.filter(
    ({ id, text }) => text.includes(' is left out, since ') && !id.includes('/cluster-'),
  );
  return claims.map(({ id }) => id.replace('black-box/', '')).sort();
}

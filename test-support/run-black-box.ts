import { TemporaryDirectory } from '../conformance/services/local';
import { PLAIN_DIRECTORY } from '../fixtures/free-running/plain/config';
import { caughtIn, runToVerdict } from './reruns';

/** Runs black-box checks, named without their prefix, under the strict profile. */
export async function runBlackBox(blackBox, names, options = {}) {
  const out = new TemporaryDirectory('histories');
  try {
    const only = names.map((name) => `black-box/${name}`);
    const defaults = { directory: PLAIN_DIRECTORY, profile: 'strict', seed: 1, outDirectory: out.path };
    return await runToVerdict({ blackBox }, { ...defaults, only, ...options });
  } finally {
    out.remove();
  }
}

/** A test that a broken subject fails its check, for the right reason. */
export function testCaught(name, { check, words, subject, point }, define = test) {
  define(`caught: ${name}`, async () => {
    const result = await caughtIn(words, async () => {
      const { checks, problems } = await runBlackBox(subject, [check.replace('black-box/', '')], { point });
      const { status, findings = [], reason, summary } = checks[0] ?? {};
      return {
        status,
        problems,
        told: reason ?? (findings.map(({ observed }) => observed).join('\n') || summary),
      };
    });
    expect(result).toEqual({ status: 'failed', problems: [], told: expect.stringMatching(words) });
  });
}

/** The names of the checks that did not apply, but for those that a config must ask for. */
export function leftOut({ unsupportedClaims }) {
  const claims = unsupportedClaims.filter(
    ({ id, text }) => text.includes(' is left out, since ') && !id.includes('/cluster-'),
  );
  return claims.map(({ id }) => id.replace('black-box/', '')).sort();
}

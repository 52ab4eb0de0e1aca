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

/** The names of the checks that did not apply. */
export function leftOut({ unsupportedClaims }) {
  const claims = unsupportedClaims.filter(({ text }) => text.includes(' is left out, since '));
  return claims.map(({ id }) => id.replace('black-box/', '')).sort();
}

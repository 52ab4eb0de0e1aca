import fc from 'fast-check';
import { outcome, seeded, textOf } from '../../../test-support/contracts';
import { combineEvidence, readEvidence } from '..';

const part = (id, status = 'passed', counts = {}) => ({ id, status, summary: 'a result', counts });
const IDS = ['contracts-suite', 'json-schema-test-suite', 'pathological-patterns', 'python-vectors'];
const unsupported = (parts) => readEvidence(combineEvidence(parts)).unsupportedClaims.map(({ id }) => id);

test('no order of parts or of counts changes the bytes', () => {
  const wanted = textOf(combineEvidence(IDS.map((id) => part(id, 'passed', { a: 1, b: 2 }))));
  fc.assert(
    fc.property(fc.shuffledSubarray(IDS, { minLength: IDS.length }), (ids) => {
      expect(textOf(combineEvidence(ids.map((id) => part(id, 'passed', { b: 2, a: 1 }))))).toBe(wanted);
    }),
    seeded(15),
  );
});

test('a claim leaves the unsupported list only for its own part, and only when that passed', () => {
  const claim = 'regex-engine-timeout';
  expect(unsupported([part('pathological-patterns')])).not.toContain(claim);
  expect(unsupported([part('pathological-patterns', 'failed')])).toContain(claim);
  expect(unsupported([part('pathological-patterns', 'not-run')])).toContain(claim);
  expect(unsupported([part('contracts-suite'), part(claim)])).toContain(claim);
});

test('what needs a broker or a consumer stays unsupported after a full pass', () => {
  expect(unsupported(IDS.map((id) => part(id)))).toEqual([
    'broker-acknowledgement',
    'consumer-compatibility-full-suite',
    'topic-attestation',
  ]);
});

test.each([
  [[part('a'), part('a', 'failed')], 'DUPLICATE parts'],
  [[part('a', 'skipped')], 'SCHEMA_VIOLATION $.parts[0].status'],
  [[{ ...part('a'), at: 'noon' }], 'INVALID_ARGUMENT parts[0]'],
])('the parts %j are refused', (parts, refusal) => {
  expect(outcome(() => combineEvidence(parts))).toContain(refusal);
});

test.each([
  ['another version', (manifest) => (manifest.formatVersion = 2), 'SCHEMA_VIOLATION $.formatVersion'],
  ['R2', (manifest) => (manifest.level = 'R2'), 'SCHEMA_VIOLATION $.level'],
  ['a claim struck from the list', (manifest) => manifest.unsupportedClaims.pop(), 'UNPROVEN_CLAIM'],
  ['a claim whose part failed', (manifest) => (manifest.parts[0].status = 'failed'), 'UNPROVEN_CLAIM'],
])('a manifest with %s is refused', (_, edit, refusal) => {
  const manifest = readEvidence(combineEvidence([part('contracts-suite')]));
  edit(manifest);
  expect(outcome(() => readEvidence(Buffer.from(JSON.stringify(manifest))))).toContain(refusal);
});

import { CATCHES, DRIFTS } from '../../../fixtures/adapters/catches';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { ADAPTER_CHECKS, checksOwed } from './catalogue';
import { certificateOf } from './certificate';

testEveryCheckHasABrokenSubject(ADAPTER_CHECKS, ...Object.values(CATCHES), DRIFTS);

describe('a certificate', () => {
  const owed = checksOwed('kafka', false);
  const candidate = {
    adapter: 'orders',
    broker: 'kafka',
    brokerVersion: '4.1.2',
    owed,
    hasCredentials: false,
  };
  const passes = owed.map(({ id }) => ({ id, status: 'passed' }));
  const ids = (claims) => claims.map(({ id }) => id);

  test('names what was proven, and what no run can prove', () => {
    const { certified, proven, unproven } = certificateOf(candidate, passes);
    expect([certified, ids(proven)]).toEqual([true, ids(owed)]);
    expect(ids(unproven)).toEqual(expect.arrayContaining(['failover', 'duplicates', 'credential-safety']));
  });

  test.each([
    ['failed', false],
    ['not-run', false],
    ['waived', false],
    ['drifted', false],
    ['warned', true],
  ])('with one check %s: certified is %s, and that check is unproven', (status, certified) => {
    const certificate = certificateOf(candidate, passes.with(0, { ...passes[0], status }));
    expect([certificate.certified, certificate.unproven[0].id]).toEqual([certified, owed[0].id]);
  });

  test('is refused when a check was not selected', () => {
    expect(certificateOf(candidate, passes.slice(1)).certified).toBe(false);
  });
});

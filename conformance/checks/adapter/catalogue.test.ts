import { CLUSTER_CATCHES, DRIFTS, FIRST_CATCHES } from '../../../fixtures/adapters/catches';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { ADAPTER_CHECKS } from './catalogue';
import { certificateOf } from './certificate';

// Only the registries that `npm test` runs.
testEveryCheckHasABrokenSubject(ADAPTER_CHECKS, FIRST_CATCHES, CLUSTER_CATCHES, DRIFTS);

describe('a certificate', () => {
  const facts = { brokerLocation: 'kafka', hasCredentials: false, carries: { bytes: true, headers: true } };
  const names = { adapter: 'orders', broker: 'kafka', brokerVersion: '4.1.2' };
  const candidate = { ...names, checks: ADAPTER_CHECKS, facts };
  const owed = ADAPTER_CHECKS.filter(({ id }) => !/delivery-mode|no-credential|cluster-/.test(id));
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
    ['warned', false, [{ harm: 'lost', waived: 'known' }]],
  ])(
    'with one check %s: certified is %s, and that check is unproven',
    (...[status, certified, findings = []]) => {
      const certificate = certificateOf(candidate, passes.with(0, { ...passes[0], status, findings }));
      expect([certificate.certified, certificate.unproven[0].id]).toEqual([certified, owed[0].id]);
    },
  );

  test('survives a check that is left out, and lists it as unproven', () => {
    const [first, ...rest] = passes;
    const leftOut = [{ id: first.id, text: 'It is left out.' }];
    const { certified, unproven } = certificateOf(candidate, rest, leftOut);
    expect([certified, unproven[0].id]).toEqual([true, first.id]);
  });

  test.each([
    ['passed', true],
    ['failed', false],
    ['not-run', false],
    [undefined, false],
  ])('on a cluster whose last check is %s, proves failover: %s', (status, proven) => {
    const [last, ...others] = ids(ADAPTER_CHECKS.filter(({ onCluster }) => onCluster)).reverse();
    const results = [...passes, ...others.map((id) => ({ id, status: 'passed' })), { id: last, status }];
    const certificate = certificateOf({ ...candidate, facts: { ...facts, cluster: true } }, results);
    const hasFailover = (claims) => ids(claims).includes('failover');
    const seen = [certificate.certified, hasFailover(certificate.proven), hasFailover(certificate.unproven)];
    expect(seen).toEqual([proven, proven, !proven]);
  });

  test('is refused when a check was not selected', () => {
    expect(certificateOf(candidate, passes.slice(1)).certified).toBe(false);
  });
});

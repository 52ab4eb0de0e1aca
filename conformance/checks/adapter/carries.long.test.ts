import { CERTIFICATION_TIMEOUT_MS, certify, complaints, fixture } from '../../../test-support/adapter-runs';

test(
  'a seam of text with no headers is certified for that, and no check sends it more',
  async () => {
    const carries = { bytes: false, headers: false };
    const adapter = { broker: 'kafka', module: fixture('correct/text-seam'), carries, credentials: true };
    const report = await certify(adapter, { profile: 'strict' });
    expect([complaints(report), report.exitCode]).toEqual([[], 0]);
    expect(report.certificates).toMatchObject([
      { certified: true, scope: 'UTF-8 text only, with no headers' },
    ]);
  },
  CERTIFICATION_TIMEOUT_MS,
);

import { attempt } from './attempt';

test('harm counted in an attempt whose fault missed outlives the next attempt', async () => {
  const harm = { expected: 'one copy', observed: 'ten' };
  const session = {
    repeatsMisses: true,
    run(_, scope) {
      scope.faults.arm('cut', 'the cut', { evidence: () => scope.attempt > 1 });
      if (scope.attempt === 1) scope.object(harm);
    },
  };
  const { outcome, scope } = await attempt(session, { id: 'a/b', level: 'required' });
  expect([outcome.kind, scope.attempt, scope.objections]).toMatchObject(['returned', 2, [harm]]);
});

import { describeDestinations } from '../../../../test-support/broker-destinations';
import { runBlackBox, testCaught } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';

// `other-brokers.long.test.ts` has every check, and RabbitMQ, which is slow to start.
describeDestinations(['nats', 'redis', 'mosquitto'], ({ name, reference, broken }) => {
  const names = name === 'redis' ? ['failed-send', 'poison'] : ['failed-send'];
  test.concurrent(`the reference passes ${names.join(' and ')}`, async () => {
    const report = await runBlackBox({ ...reference, concurrency: 2 }, names);
    expect([objections(report), report.checks.length]).toEqual([[], names.length]);
  });

  if (name === 'nats') testCaught(broken.subject.name, broken, test.concurrent);
});

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { holdService, processes } from '../../test-support/held-service';
import { needsPrograms } from '../../test-support/needs';
import { waitUntil } from '../support/waiting';
import { TemporaryDirectory } from './local';

let temporary;
beforeEach(() => void (temporary = new TemporaryDirectory('kafka test')));
afterEach(() => temporary.remove());

test('without Java, Kafka is not run, and the message names the options', async () => {
  await expect(holdService('kafka', { OUTBOX_KAFKA_URL: '', PATH: '', JAVA_HOME: '' })).rejects.toThrow(
    /NotRun.*Java 17 or later was not found.*OUTBOX_KAFKA_URL.*container runtime.*Maven/,
  );
});

needsPrograms('java', 'mvn')('a local Kafka', () => {
  test('is not run where Maven cannot download it', async () => {
    // Maven looks for `.mvn` in the folders above the one that it runs in.
    mkdirSync(`${temporary.path}/.mvn`);
    writeFileSync(`${temporary.path}/.mvn/maven.config`, '--offline\n-Dmaven.repo.local=empty\n');
    const offline = {
      OUTBOX_KAFKA_URL: '',
      OUTBOX_CACHE_DIR: temporary.path,
    };
    await expect(holdService('kafka', offline)).rejects.toThrow(/NotRun.*Maven could not fetch/);
  });

  test('leaves nothing after Ctrl-C', async () => {
    const { service, children, end } = await holdService('kafka', {
      OUTBOX_KAFKA_URL: '',
      TMPDIR: temporary.path,
    });
    const during = readdirSync(temporary.path);

    await end('SIGINT');

    expect(service.source).toBe('local');
    expect(children.flatMap(({ args }) => args)).toContain('kafka.Kafka');
    expect([during.length, readdirSync(temporary.path).length]).toEqual([1, 0]);
    const allGone = () => !processes().some(({ pid }) => children.some((child) => child.pid === pid));
    await waitUntil('the processes to end', allGone, { timeoutMs: 30_000, intervalMs: 200 });
  });
});

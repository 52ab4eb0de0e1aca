import { readdirSync } from 'node:fs';
import { allEnd, holdService } from '../../test-support/held-service';
import { needsPrograms } from '../../test-support/needs';
import { scratchProject } from '../../test-support/scratch-project';

test('without Java, Kafka is not run, and the message names the options', async () => {
  await expect(holdService('kafka', { OUTBOX_KAFKA_URL: '', PATH: '', JAVA_HOME: '' })).rejects.toThrow(
    /NotRun.*Java 17 or later was not found.*OUTBOX_KAFKA_URL.*container runtime.*Maven/,
  );
});

needsPrograms('java', 'mvn')('a local Kafka', () => {
  test('is not run where Maven cannot download it', async () => {
    // Maven looks for `.mvn` in the folders above the one that it runs in.
    const cache = scratchProject({ '.mvn/maven.config': '--offline\n-Dmaven.repo.local=empty\n' });
    const offline = { OUTBOX_KAFKA_URL: '', OUTBOX_CACHE_DIR: cache };
    await expect(holdService('kafka', offline)).rejects.toThrow(/NotRun.*Maven could not fetch/);
  });

  test('leaves nothing after Ctrl-C', async () => {
    const TMPDIR = scratchProject();
    const { service, children, end } = await holdService('kafka', { OUTBOX_KAFKA_URL: '', TMPDIR });
    const during = readdirSync(TMPDIR);

    await end('SIGINT');

    expect(service.source).toBe('local');
    expect(children.flatMap(({ args }) => args)).toContain('kafka.Kafka');
    expect([during.length, readdirSync(TMPDIR).length]).toEqual([1, 0]);
    await allEnd(children);
  });
});

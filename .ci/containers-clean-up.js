// Run by .ci/containers, where Testcontainers' own reaper is off.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { holdService } = require('jiti').createJiti(__filename)('../test-support/held-service.ts');

const containers = () => execFileSync('docker', ['ps', '--all', '--quiet'], { encoding: 'utf8' });

test('Ctrl-C removes the container', async () => {
  const { service, end } = await holdService('postgres', { OUTBOX_CONTAINERS: '' });
  const during = containers();
  const stderr = await end('SIGINT');
  assert.deepEqual([service.source, Boolean(during), containers(), stderr], ['testcontainers', true, '', '']);
});

test('a container that fails to start is removed, and its image is named', async () => {
  const withoutServer = { OUTBOX_CONTAINERS: '', OUTBOX_POSTGRES_IMAGE: 'offline/base:latest' };
  await assert.rejects(holdService('postgres', withoutServer), /did not start from the image offline\/base/);
  assert.equal(containers(), '');
});

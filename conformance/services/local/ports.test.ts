import { once } from 'node:events';
import net from 'node:net';
import { freePort } from './ports';

test('a free port is none that the system hands out by itself, and none that is in use', async () => {
  const first = await freePort();
  const neighbour = net.createServer().listen(first + 1, '127.0.0.1');
  // If this fails, another program has the port, which serves as well.
  await once(neighbour, 'listening').catch(() => undefined);
  const second = await freePort().finally(() => neighbour.close());
  expect([first, first + 1]).not.toContain(second);
  expect(Math.max(first, second)).toBeLessThan(32_768);
});

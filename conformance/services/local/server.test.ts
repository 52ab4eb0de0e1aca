import { existsSync } from 'node:fs';
import net from 'node:net';
import { once } from 'node:events';
import { acceptsConnections } from './ports';
import { startLocalServer } from './server';

function nodeServer(script) {
  const places = [];
  const plan = (place) => {
    places.push(place);
    return { command: [process.execPath, '-e', script(place, places.length)], url: `test://${place.port}` };
  };
  return { places, name: 'test', probe: async () => '1', plan };
}

const listening = (port) => `require('net').createServer().listen(${port}, '127.0.0.1')`;

test('tries another port when the first was taken meanwhile, and leaves nothing after stop', async () => {
  const taken = net.createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const server = nodeServer(({ port }, attempt) => listening(attempt === 1 ? taken.address().port : port));

  const running = await startLocalServer(server).finally(() => taken.close());
  expect(running.url).toBe(`test://${server.places[1].port}`);
  await running.stop();

  expect(await acceptsConnections(server.places[1].port)).toBe(false);
  expect(server.places.map(({ directory }) => existsSync(directory))).toEqual([false, false]);
});

test('a server that dies is reported with the end of its log, and is not retried', async () => {
  const server = nodeServer(() => `console.error('bad setting'); process.exit(3)`);

  await expect(startLocalServer(server)).rejects.toThrow(/exited with code 3.*\nbad setting/);
  expect(server.places.map(({ directory }) => existsSync(directory))).toEqual([false]);
});

test('an open port is not readiness', async () => {
  const probe = jest.fn().mockRejectedValueOnce(new Error('starting up')).mockResolvedValue('7');
  const running = await startLocalServer({ ...nodeServer(({ port }) => listening(port)), probe });
  await running.stop();
  expect(running.version).toBe('7');
});

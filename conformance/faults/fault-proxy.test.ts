import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { waitUntil } from '../support/waiting';
import { FaultProxy } from './fault-proxy';

const until = (probe) => waitUntil(String(probe), probe, { timeoutMs: 20_000, intervalMs: 2 });

let server, proxy, received;

beforeEach(async () => {
  received = '';
  server = createServer((socket) => {
    socket.on('error', () => undefined);
    socket.on('data', (chunk) => {
      received += chunk;
      if (String(chunk) === 'quit') socket.end('bye');
      else socket.write(chunk);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.address().port });
});

afterEach(async () => {
  await proxy.close();
  await new Promise((resolve) => server.close(resolve));
});

function client() {
  const socket = connect(proxy.port, proxy.host).on('error', () => undefined);
  const state = { socket, echoed: '' };
  socket.on('data', (chunk) => (state.echoed += chunk));
  return state;
}

test('passes and counts traffic', async () => {
  const a = client();
  a.socket.write('hello');
  await until(() => a.echoed === 'hello');
  expect(proxy.counts).toEqual({ connections: 1, requestBytes: 5, replyBytes: 5 });
  a.socket.end();
  await until(() => proxy.openConnections === 0);
});

test('holds replies, and the close behind them, until it is restored', async () => {
  const fault = proxy.holdReplies();
  const a = client();
  a.socket.write('one');
  await until(() => fault.bytes === 3);
  a.socket.write('quit');
  await until(() => fault.bytes === 6);
  expect([received, a.echoed, a.socket.destroyed]).toEqual(['onequit', '', false]);
  proxy.restore();
  await until(() => a.socket.destroyed);
  expect(a.echoed).toBe('onebye');
});

test('waits for its trigger, even one split between reads', async () => {
  const fault = proxy.dropReplies('marker');
  const a = client();
  a.socket.write('a mar');
  await until(() => a.echoed === 'a mar');
  expect(fault.active).toBe(false);
  a.socket.write('ker');
  await until(() => fault.bytes === 3);
  proxy.restore();
  await until(() => a.socket.destroyed);
  expect([received, a.echoed]).toEqual(['a marker', 'a mar']);
});

test('lets nothing into a black hole', async () => {
  const fault = proxy.blackHole();
  const a = client();
  a.socket.write('lost');
  await until(() => fault.bytes === 4);
  proxy.restore();
  await until(() => a.socket.destroyed);
  expect(received).toBe('');
});

test('cuts old connections, turns new ones away, and recovers', async () => {
  const a = client();
  await until(() => proxy.openConnections === 1);
  const fault = proxy.cut();
  const b = client();
  await until(() => a.socket.destroyed && b.socket.destroyed);
  expect(fault.connections).toBe(2);
  proxy.restore();
  const c = client();
  c.socket.write('back');
  await until(() => c.echoed === 'back');
});

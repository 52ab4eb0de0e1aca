import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

/** Below the ports that a system hands out by itself, one of which any socket may get while a program starts. */
const PORTS = { first: 20_000, count: 12_000 };
const TRIES = 200;
let turn = randomInt(PORTS.count);

/** A loopback port that was free a moment ago. Only a program that asks for that very port can take it first. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = PORTS.first + (turn++ % PORTS.count);
    const server = net.createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (tries === TRIES) throw error;
    }
  }
}

export async function acceptsConnections(port: number, host = '127.0.0.1'): Promise<boolean> {
  const socket = net.connect({ port, host, autoSelectFamily: true });
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

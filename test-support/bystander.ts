import { spawn } from 'node:child_process';
import { once } from 'node:events';

const SERVER = `const serve = (...where) => net.createServer((client) => client.on('error', () => {}).end()).listen(...where);
serve(process.argv[1]);
const server = serve(0, '127.0.0.1', () => console.log(server.address().port));
new net.Socket({ fd: 3 }).on('end', () => process.exit()).resume();`;

const lifelines = [];
afterAll(() => lifelines.forEach((lifeline) => lifeline.destroy()));

/** A server on a loopback port and on `socket`. Its parent exits, so that the fence takes it for a stranger's. */
export async function bystander(socket: string): Promise<{ port: number }> {
  const shell = spawn('sh', ['-c', '"$@" &', 'sh', process.execPath, '-e', SERVER, socket], {
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  lifelines.push(shell.stdio[3]);
  const [[port]] = await Promise.all([once(shell.stdout, 'data'), once(shell, 'exit')]);
  return { port: Number(port) };
}

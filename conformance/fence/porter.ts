// Runs inside a container network that has only loopback, and carries its connections over the Unix sockets of a folder.
// It is mounted as one file, so it imports only Node's own modules. sealed-network.ts is the other end.
import { chmodSync } from 'node:fs';
import { connect, createServer, type LookupFunction, type NetConnectOpts, type Socket } from 'node:net';
import { createInterface } from 'node:readline';

const [folder = '', stateDirectory = '', port = ''] = process.argv.slice(2);
const OPTIONS = { allowHalfOpen: true, noDelay: true };
// The image's own way to look up a name may not suit this machine's C library.
const lookup: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);
const subject = { host: 'localhost', port: Number(port), autoSelectFamily: true, lookup };

const carryTo = (target: NetConnectOpts) =>
  createServer(OPTIONS, (near: Socket) => {
    const far = connect({ ...OPTIONS, ...target });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });

const prober = createServer((asker) => {
  const trial = connect(subject, () => (trial.destroy(), asker.end('listens')));
  for (const socket of [asker, trial]) socket.on('error', () => asker.destroy());
});

// The image may run as any user.
chmodSync(stateDirectory, 0o777);
carryTo(subject).listen({ path: `${folder}/in`, writableAll: true });
prober.listen({ path: `${folder}/probe`, writableAll: true });
createInterface(connect(`${folder}/suite`))
  .on('line', (address) => {
    const [host, own] = address.split(':');
    carryTo({ path: `${folder}/${address}` }).listen(Number(own), host);
  })
  .on('close', () => process.exit());

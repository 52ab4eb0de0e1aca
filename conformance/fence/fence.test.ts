import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { bystander } from '../../test-support/bystander';
import { processes } from '../../test-support/held-service';
import { needs } from '../../test-support/needs';
import { scratchProject } from '../../test-support/scratch-project';
import { ProcessGroup } from '../support/process-group';
import { waitUntil } from '../support/waiting';
import { safeEnvironment } from './environment';
import { Fence, fenceInForce, startFenced } from './fence';

const PATIENCE = { timeoutMs: 30_000 };
const DIAL = `const dial = (...to) => new Promise((done) => net.connect(...to)
  .on('connect', () => done('connected')).on('error', (error) => done(error.code)))`;
const say = (fence, script, cwd?) =>
  fence.around(() => {
    const source = `${DIAL}; (async () => { console.log(${script}); process.exit() })()`;
    return text(startFenced([process.execPath, '-e', source], { cwd }).stdout);
  });

needs("the kernel's fence", fenceInForce().byKernel)('the fence', () => {
  test('refuses a stranger by any address, and names it, unless `reach` lists it', async () => {
    const directory = scratchProject();
    const socket = path.join(directory, 'db.sock');
    const { port } = await bystander(socket);
    const targets = [`${port}, '127.0.0.1'`, `${port}, '0.0.0.0'`, `'${socket}'`, `'./db.sock'`];
    const script = targets.map((target) => `await dial(${target})`).join();
    const [closed, open] = [new Fence(), new Fence([`localhost:${port}`, socket])];

    expect(await say(closed, script, directory)).toMatch(/^(ECONNREFUSED\s){4}$/);
    expect(closed.note()).toContain(`127.0.0.1:${port}, ${socket}. `);
    expect(await say(open, script, directory)).toMatch(/^(connected\s){4}$/);
    expect(open.note()).toBeUndefined();
  });

  test.each(["0, '127.0.0.1'", '0', "'own.sock'", "path.resolve('own.sock')", "'\\0outbox-' + process.pid"])(
    'lets a subject reach its own listen(%s)',
    async (where) => {
      const script = `await new Promise((done) => { const server = net.createServer().listen(${where}, () =>
        done(dial(server.address().port ?? server.address()))) })`;
      expect(await say(new Fence(), script, scratchProject())).toBe('connected\n');
    },
  );

  test.each(['SIGTERM', 'SIGKILL'])('a daemon counts, and gets SIGSTOP and %s', async (signal) => {
    const group = startFenced(['sh', '-c', "setsid sh -c 'echo $$; exec sleep 600' &"], {});
    const pid = Number((await once(group.stdout, 'data'))[0]);
    expect([await group.ended, group.signal(0)]).toEqual(['exited with code 0', true]);
    group.signal('SIGSTOP');
    await waitUntil(
      'its pause',
      () => String(execFileSync('ps', ['-o', 'stat=', String(pid)])).includes('T'),
      PATIENCE,
    );
    group.signal('SIGCONT');
    group.signal(signal);
    await waitUntil('its end', () => !group.signal(0), PATIENCE);
    expect(processes().map((each) => each.pid)).not.toContain(pid);
  });
});

test.each([
  [['sh', '-c', 'exit 3'], 'exited with code 3'],
  [['sh', '-c', 'kill -TERM $$'], 'was ended by SIGTERM'],
  [['absent'], 'could not be started (spawn absent ENOENT)'],
  [['a b'], 'could not be started (spawn a b ENOENT. If that holds arguments, give each its own string)'],
])('tells how %j ended, with a keeper or none', async (command, ending) => {
  for (const group of [startFenced(command, {}), new ProcessGroup(command)])
    expect([await group.ended, group.signal(0)]).toEqual([ending, false]);
});

test.each([
  ['DATABASE_URL', 'mysql://shop', 'postgres://u:p@127.0.0.1:1/own'],
  ['ORDERS', 'postgresql+psycopg://db/shop', 'postgresql+psycopg://u:p@127.0.0.1:1/own'],
  [
    'SPRING_DATASOURCE_URL',
    'jdbc:postgresql://db/shop',
    'jdbc:postgresql://127.0.0.1:1/own?user=u&password=p',
  ],
  ['PGDATABASE', 'shop', 'own'],
  ['PGSERVICE', 'shop', undefined],
  ['SPRING_KAFKA_PRODUCER_BOOTSTRAP_SERVERS', 'kafka:9092', undefined],
  ['QUEUE', 'amqps://rabbit', undefined],
  ['JAVA_TOOL_OPTIONS', '-Durl=jdbc:postgresql://db/shop', undefined],
  ['ConnectionStrings__Shop', 'Host=db;Database=shop', undefined],
  ['JAVA_TOOL_OPTIONS', '-Xmx1g', '-Xmx1g'],
  ['KAFKA_HEAP_OPTS', '-Xmx1g', '-Xmx1g'],
])('a subject inherits %s=%s as %s', (name, value, expected) => {
  const own = { OUTBOX_DATABASE_URL: 'postgres://u:p@127.0.0.1:1/own', OUTBOX_DATABASE_NAME: 'own' };
  expect({ [name]: value, ...safeEnvironment({ [name]: value }, own) }[name]).toBe(expected);
  expect(safeEnvironment({ [name]: value }, { [name]: 'set' })[name]).toBe('set');
});

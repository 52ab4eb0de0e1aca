import { readFileSync } from 'node:fs';
import path from 'node:path';
import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { runBlackBox } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';
import { scratchProject } from '../../../test-support/scratch-project';
import { freePort } from '../../services/local';

const BRIEF = ['exact-json', 'writers-meet', 'look-alikes', 'hostile-error-text'];

async function checksAtOnce(config) {
  const report = await runBlackBox(config, BRIEF);
  expect(objections(report)).toEqual([]);
  return report.subjects[0].details.checksAtOnce;
}

/** Runs a script in the relay's process, ahead of the relay. */
function preloading(script, config = plainRelay()) {
  const file = path.join(scratchProject({ 'preload.js': script }), 'preload.js');
  return {
    ...config,
    relay: { ...config.relay, env: { ...config.relay.env, NODE_OPTIONS: `-r "${file}"` } },
  };
}

/** Counts its runs in a file, after some SQL of its own. */
async function setUpRuns(sql) {
  const log = path.join(scratchProject({}), 'runs');
  const script = `const client = new (require('pg').Client)(process.env.OUTBOX_DATABASE_URL);
    client.connect().then(() => client.query(process.argv[2].replace('DB', client.database))).then(() => client.end());
    require('fs').appendFileSync(process.argv[1], '.');`;
  const config = plainRelay();
  const setup = { ...config.setup, command: [process.execPath, '-e', script, log, sql] };
  expect(Number(await checksAtOnce({ ...config, setup }))).toBeGreaterThan(1);
  return readFileSync(log, 'utf8').length;
}

test.concurrent('checks overlap by default, on copies of one set-up', async () => {
  expect(await setUpRuns('CREATE TABLE more ()')).toBe(2);
});

test.concurrent('a set-up that no copy would hold runs for each check', async () => {
  expect(await setUpRuns(`ALTER DATABASE DB SET work_mem = '5MB'`)).toBe(3 + BRIEF.length);
});

test.concurrent('a relay with a fixed port keeps its verdict, one check at a time', async () => {
  const listening = `require('net').createServer().listen(${await freePort()}, '127.0.0.1').unref()`;
  expect(await checksAtOnce(preloading(listening))).toMatch(/^1, since two did not work side by side/);
});

import path from 'node:path';
import { scratchProject } from '../../test-support/scratch-project';
import { withExceptions } from './exceptions';

const project = scratchProject({
  'settings.gradle': '',
  'app/src/main/java/com/acme/app/Scheduler.java': '',
  'core/src/main/java/com/acme/core/Backoff.java': '',
  'core/src/main/java/com/acme/core/Math.java': '',
  'app/relay.py': '',
  'app/venv/lib/site-packages/psycopg/cursor.py': '',
  'app/relay (copy).js': '',
  'app/node_modules/pg/client.js': '',
});
const directory = path.join(project, 'app');
const libraryFrames = '\tat org.springframework.aop.Proxy.invoke(Proxy.java:9)\r\n'.repeat(80);

const TRACES = {
  Java: [
    `java.lang.IllegalStateException: it broke\r
\tat com.acme.app.Scheduler.run(Scheduler.java:12)\r
${libraryFrames}Caused by: java.lang.ArithmeticException: / by zero\r
\tat java.base/java.lang.Math.floorDiv(Math.java:1200)\r
\tat app//com.acme.core.Backoff$Linear.lambda$delay$0(Backoff.java:31)\r
\t... 81 more`,
    { file: '../core/src/main/java/com/acme/core/Backoff.java', line: 31, column: 1 },
  ],
  Python: [
    `Traceback (most recent call last):
  File "${directory}/relay.py", line 10, in run_once
    self.claim()
  File "${directory}/relay.py", line 44, in claim
    cursor.execute(sql)
  File "${directory}/venv/lib/site-packages/psycopg/cursor.py", line 97, in execute
psycopg.Error: no such column

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "${directory}/relay.py", line 12, in run_once
RuntimeError: it broke`,
    { file: 'relay.py', line: 44, column: 1 },
  ],
  Node: [
    `Error: it broke
    at Client.query (${directory}/node_modules/pg/client.js:5:3)
    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)
    at async Object.claim (file://${encodeURI(directory)}/relay%20(copy).js:7:19)`,
    { file: 'relay (copy).js', line: 7, column: 19 },
  ],
};

const explain = (observed, stack) =>
  withExceptions([{ expected: 'a pass', observed }], [{ message: 'it broke', stack, directory }])[0];

test.each(Object.entries(TRACES))("finds the user's own line in a %s trace", (_, [stack, location]) => {
  const finding = explain('it threw: it broke', stack);
  expect(finding.location).toEqual(location);
  expect(finding.exception.stack).toContain(`${location.line}`);
  expect(finding.exception.stack.split('\n').length).toBeLessThan(15);
});

test('keeps a trace that has no frame of the user, with no location', () => {
  const stack = `Error: it broke\n    at run (${project}/../elsewhere.js:1:1)\n    at run (file:///%:1:1)`;
  expect(explain('it broke', stack)).toEqual({
    expected: 'a pass',
    observed: 'it broke',
    exception: { message: 'it broke', stack },
  });
});

test('leaves alone a finding that does not quote the error', () => {
  expect(explain('IN_FLIGHT', TRACES.Java[0])).toEqual({ expected: 'a pass', observed: 'IN_FLIGHT' });
});

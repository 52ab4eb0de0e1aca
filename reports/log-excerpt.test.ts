import { Readable } from 'node:stream';
import { ProcessLog } from '../conformance/driver/process-log';
import { OutputTail } from '../conformance/services/local/output-tail';
import { failing, runScripts } from '../test-support/scripted-run';
import { failureText } from './failure-text';
import { logExcerpt, withoutRoutine } from './log-excerpt';

const lines = (length, line) => Array.from({ length }, (_, at) => line(at));
const frames = lines(200, (at) => `\tat a.B.c(B.java:${at})`);

test('routine lines go, and trouble and what names an event stay', () => {
  const kept = [
    '{"level":"INFO","message":"claimed 0b9f6c0e-55c1-4c57-a0a8-1f6f1d2f3a4b"}',
    '09:00:02 WARN com.zaxxer.hikari.pool.PoolBase : Failed to validate connection',
    '{"level":50,"msg":"see INFO"}',
    'last words',
    'java.lang.ArithmeticException: / by zero',
    '\tat a.B.c(B.java:1)',
  ];
  const chatter = [
    '  .   ____          _            __ _ _',
    ' :: Spring Boot ::                (v3.5.0)',
    '{"level":"INFO","logger_name":"com.zaxxer.hikari.HikariDataSource","message":"Starting..."}',
    '09:00:01  INFO 7 --- [main] o.f.core.internal.command.DbMigrate : Migrating schema',
    '\tDatabase version: 15',
    'Hibernate: select 1',
    '{"level":30,"msg":"listening"}',
  ];
  expect(withoutRoutine([...chatter, ...kept, ...chatter])).toEqual(kept);
});

const stream = (log) => Readable.from(log.map((line) => Buffer.from(`${line}\n`)));
const QUOTERS = {
  'a driver': async (log) => {
    const captured = new ProcessLog({ stdout: stream(log), stderr: stream([]) }, () => {});
    await captured.ended;
    return captured.tail();
  },
  'a program': (log) => new OutputTail().follow(stream(log)).final(),
};

describe.each(Object.entries(QUOTERS))('the log of %s', (_, quote) => {
  test.each([
    ['Java', ['java.lang.IllegalStateException: wrapped', ...frames, 'Caused by: no such column', ...frames]],
    [
      'Python',
      ['Traceback (most recent call last):', ...lines(90, (at) => `  File "${at}"`), 'no such column'],
    ],
    ['JSON', ['{"level":"error","msg":"no such column"}']],
  ])('is quoted from its first error in %s, with its end', async (_, error) => {
    const noise = lines(4000, (at) => `polled ${at} ${'.'.repeat(60)}`);
    const log = await quote([...noise, ...error, ...noise, 'ERROR later', ...frames, 'bye']);
    expect(log.split('\n')[0]).toBe(error[0]);
    expect(log).toMatch(/no such column.*ERROR later.*bye$/s);
    expect(log.split('\n').length).toBeLessThan(40);
    const { checks } = await runScripts([{ ...failing('a'), log }]);
    expect(failureText(checks[0])).toContain(`Log       | ${error[0]}`);
  });
});

test('a short log is quoted whole, and one with no error by its end', () => {
  expect(logExcerpt(['[relay 1]', 'Error: no'])).toBe('[relay 1]\nError: no');
  expect(logExcerpt(lines(100, String))).toMatch(/^64\n.*99$/s);
});

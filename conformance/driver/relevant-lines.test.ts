import { relevantLines } from './relevant-lines';

test('keeps trouble and what names an event, and drops the rest', () => {
  const kept = [
    '{"level":"INFO","message":"claimed 0b9f6c0e-55c1-4c57-a0a8-1f6f1d2f3a4b"}',
    '09:00:02 WARN com.zaxxer.hikari.pool.PoolBase : Failed to validate connection',
    '{"level":50,"msg":"see INFO"}',
    'last words',
    'java.lang.ArithmeticException: / by zero',
    ...Array(5).fill('\tat a.B.c(B.java:1)'),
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
  expect(relevantLines([...chatter, ...kept, '\tat a.B.deep(B.java:2)', ...chatter])).toEqual(kept);
});

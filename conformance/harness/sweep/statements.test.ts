import { keyOf } from './statements';

test.each([
  ['LISTEN "outbox_338e402fce6beca2"', 'LISTEN "outbox_aa754ad54d70e932"'],
  ['SAVEPOINT s_7f3a1c52_9d0e_4b6f_8a21_3c5d7e9f0b14', 'SAVEPOINT s_ABCDEF01_0000_4b6f_ffff_3c5d7e9f0b14'],
  [`DELETE FROM t WHERE id IN (1, 2) AND a = 'it''s'`, `DELETE FROM t WHERE id IN (3) AND a = ''`],
])('%s is the same step as %s', (one, other) => expect(keyOf('relay', one)).toBe(keyOf('relay', other)));

test('another table is another step', () => {
  expect(keyOf('relay', 'DELETE FROM feed')).not.toBe(keyOf('relay', 'DELETE FROM dead'));
});

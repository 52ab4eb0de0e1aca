import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import { sameId } from '../scenario/events';
import { parseInstant } from '../scenario/instant';
import { describeFailure, type Failure } from '../scenario/transcript';
import { unless } from './judge';

// A notice tells of a failure. It is a report, or the log record that is made of one.

export const CODES = { FAILED: 'OUTBOX_PUBLISH_FAILED', DEAD: 'OUTBOX_DEAD_LETTER' } as const;

export function shown(value: unknown): string {
  return value === undefined ? 'absent' : excerpt(JSON.stringify(value));
}

/** Each failure with the notice that it led to: an event's notices come in the order of its failures. */
export function paired<Notice>(
  owed: readonly Failure[],
  notices: readonly Notice[],
  isAbout: (notice: Notice, event: Failure['event']) => boolean,
): { failure: Failure; notice?: Notice }[] {
  const unpaired = [...notices];
  return owed.map((failure) => {
    const index = unpaired.findIndex((notice) => isAbout(notice, failure.event));
    return { failure, notice: index < 0 ? undefined : unpaired.splice(index, 1)[0] };
  });
}

/** What a field must be: that very text, or words for it and a test. */
type Expectation = string | [string, (value: unknown) => boolean];

export const isFilled = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
export const anId = (id: string): Expectation => [id, (value) => sameId(value, id)];

export const attemptOf = ({ attempt }: Failure): Expectation => [
  String(attempt ?? 'at least 1'),
  (value) =>
    (typeof value === 'number' || typeof value === 'string') &&
    (attempt === undefined ? Number(value) >= 1 : Number(value) === attempt),
];

/** A row may keep whole seconds where a report or a log keeps more. */
export function nextAttemptOf({ nextAttemptAt: due }: Failure): Expectation {
  if (due === undefined) return ['absent', (value) => value === undefined];
  const isNear = (given = NaN): boolean => Math.abs(given - due) <= (given % 1000 && due % 1000 ? 2 : 1000);
  return [`the row's, ${new Date(due).toISOString()}`, (value) => isNear(parseInstant(value))];
}

export function wrongFields(
  notice: 'report' | 'record',
  failure: Failure,
  fields: Readonly<Record<string, unknown>>,
  expectations: Record<string, Expectation>,
): Finding[] {
  const where = `in the ${notice} of ${describeFailure(failure)}`;
  const wrong = Object.entries(expectations).flatMap(([name, own]) => {
    const [words, holds] =
      typeof own === 'string' ? [own, fields[name] === own] : [own[0], own[1](fields[name])];
    return holds ? [] : { demand: `${name} to be ${words}`, value: fields[name] };
  });
  // In one finding, since only the first few are shown.
  const absent = wrong.flatMap(({ demand, value }) => (value === undefined ? demand : []));
  const fix = `Write each field of the ${notice} under exactly that name.`;
  return [
    ...(absent.length > 0 ? [{ expected: `${absent.join(', ')} ${where}`, observed: 'absent', fix }] : []),
    ...wrong.flatMap(({ demand, value }) => unless(value === undefined, `${demand} ${where}`, shown(value))),
  ];
}

import type { TestEvent } from '../scenario/events';

export type Severity = 'quiet' | 'warn' | 'error' | 'fatal' | 'unknown';

/** One JSON line of a log, with nested objects flattened to dotted names. */
export interface LogRecord {
  readonly text: string;
  readonly severity: Severity;
  readonly fields: ReadonlyMap<string, unknown>;
}

const LEVEL_FIELDS = ['level', 'log.level', 'level_value', 'severity', 'levelname'];
const NAMED_LEVELS: [RegExp, Severity][] = [
  [/^(trace|debug|info(rmation)?|notice|verbose|fine(r|st)?)$/i, 'quiet'],
  [/^warn(ing)?$/i, 'warn'],
  [/^(err(or)?|severe)$/i, 'error'],
  [/^(fatal|crit(ical)?|panic|alert|emerg(ency)?)$/i, 'fatal'],
];

function severityOf(level: unknown): Severity {
  if (typeof level !== 'string' && typeof level !== 'number') return 'unknown';
  const name = String(level).trim();
  if (!/^\d+$/.test(name)) return NAMED_LEVELS.find(([names]) => names.test(name))?.[1] ?? 'unknown';
  // Logback counts in ten thousands, one step below pino's tens.
  const rank = Number(name) >= 1000 ? Number(name) / 1000 + 10 : Number(name);
  return rank >= 60 ? 'fatal' : rank >= 50 ? 'error' : rank >= 40 ? 'warn' : 'quiet';
}

const DEEPEST_FIELD = 8;

function flatten(value: unknown, name = '', depth = 0): [string, unknown][] {
  if (value === null) return [];
  if (typeof value !== 'object' || Array.isArray(value) || depth === DEEPEST_FIELD) return [[name, value]];
  const prefix = name && `${name}.`;
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, prefix + key, depth + 1));
}

function parseRecord(text: string): LogRecord[] {
  if (!text.trimStart().startsWith('{')) return [];
  try {
    const fields = new Map(flatten(JSON.parse(text)));
    const levels = LEVEL_FIELDS.map((name) => severityOf(fields.get(name)));
    return [{ text, fields, severity: levels.find((level) => level !== 'unknown') ?? 'unknown' }];
  } catch {
    return [];
  }
}

export function parseRecords(lines: readonly string[]): LogRecord[] {
  return lines.flatMap(parseRecord);
}

export function isAbout({ text }: LogRecord, event: TestEvent): boolean {
  const lowerCase = text.toLowerCase();
  return lowerCase.includes(event.eventId) || lowerCase.includes(event.correlationId);
}

export function hasOutboxCode({ text, fields }: LogRecord): boolean {
  if (/OUTBOX_(PUBLISH_FAILED|DEAD_LETTER)/.test(text)) return true;
  const code = fields.get('error.code');
  return typeof code === 'string' && code.startsWith('OUTBOX_');
}

/** The relay's own records. A pool's or an ORM's hold no event id, correlation id or code. */
export function countedRecords(lines: readonly string[], events: readonly TestEvent[]): LogRecord[] {
  return parseRecords(lines).filter(
    (record) => hasOutboxCode(record) || events.some((event) => isAbout(record, event)),
  );
}

export function messageOf({ fields }: LogRecord): string {
  const message = fields.get('msg') ?? fields.get('message');
  return typeof message === 'string' ? message : '';
}

const TIMESTAMP = /^(\d{4,6}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?(?:\.\d+)?) ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

/**
 * Epoch milliseconds from RFC 3339, from PostgreSQL's text for a timestamp (UTC when it has no zone),
 * or from a count of seconds, milliseconds or microseconds. Undefined for anything else.
 */
export function parseInstant(value: unknown): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim();
  if (/^\d{9,}(\.\d+)?$/.test(text)) {
    const count = Number(text);
    return count < 1e11 ? count * 1000 : count < 1e14 ? count : count / 1000;
  }
  const [, date, time, zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  const parsed = Date.parse(`${date ?? ''}T${time ?? ''}${zone.length === 3 ? `${zone}:00` : zone}`);
  return Number.isNaN(parsed) ? undefined : parsed;
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(2))} s`;
}

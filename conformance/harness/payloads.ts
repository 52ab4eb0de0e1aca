import { isLosslessNumber, parse, stringify } from 'lossless-json';

export const MARKERS = /obx[0-9a-f]{16}/g;
const BASE64 = /[\w+/-]{40,}/g;
const BYTEA = /(?<=\\x)[0-9a-f]{38,}/g;
const FORM = /^[\w%+.*~=&-]+$/;
const MAX_DEPTH = 16;
const MAX_SPANS = 16;

export interface Payload {
  marker: string;
  /** Equal for two payloads that differ only in key order, spacing and escapes. */
  canonical: string;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !isLosslessNumber(value);
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}

/** Keys beside these two are left out: a relay may merge its envelope into the payload. */
export function canonical(marker: string, content: unknown): string {
  return stringify({ marker, content: sorted(content) }) ?? '';
}

/** The markers in raw traffic. Libraries that treat a payload as bytes keep it in base64, or in a `bytea`. */
export function markersIn(text: string): string[] {
  const plain = text.match(MARKERS);
  if (plain) return plain;
  const decoded = [
    ...(text.match(BYTEA) ?? []).map((run) => Buffer.from(run, 'hex')),
    // The length in front of a value may look like a part of it.
    ...(text.match(BASE64) ?? []).flatMap((run) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64')),
    ),
  ];
  return decoded.flatMap((bytes) => bytes.toString('latin1').match(MARKERS) ?? []);
}

/** The payloads in a message, in order, whether it is one, wraps one, quotes one as a string, or is a batch. */
export function findPayloads(text: string, depth = 0): Payload[] {
  if (text.search(MARKERS) < 0) return findEncoded(text, depth);
  const whole = parseJson(text);
  if (whole !== undefined) return search(whole, depth);
  const lines = text.split('\n');
  if (lines.length > 1) {
    const found = lines.flatMap((line) => findPayloads(line, depth));
    if (found.length > 0) return found;
  }
  if (FORM.test(text)) return search([...new URLSearchParams(text).values()], depth + 1);
  // Some other envelope, with the JSON somewhere inside.
  const positions = (brace: RegExp): number[] => [...text.matchAll(brace)].map(({ index }) => index);
  const ends = positions(/\}/g).slice(-MAX_SPANS);
  for (const start of positions(/\{/g).slice(0, MAX_SPANS)) {
    for (const end of ends) {
      const found = search(parseJson(text.slice(start, end + 1)), depth);
      if (found.length > 0) return found;
    }
  }
  return [];
}

/** CloudEvents and HTTP bridges to brokers carry a payload in base64. */
function findEncoded(text: string, depth: number): Payload[] {
  const decoded = (text.match(BASE64) ?? []).map((run) => Buffer.from(run, 'base64').toString());
  return search(
    decoded.filter((candidate) => candidate.search(MARKERS) >= 0),
    depth + 1,
  );
}

function search(value: unknown, depth: number): Payload[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === 'string') return findPayloads(value, depth + 1);
  if (!isRecord(value)) return [];
  const { marker, content } = value;
  if (typeof marker === 'string' && marker.startsWith('obx'))
    return [{ marker, canonical: canonical(marker, content) }];
  return Object.values(value).flatMap((member) => search(member, depth + 1));
}

/** The plain values in a JSON text, and in any that it quotes, by their JSON Pointers. */
export function leavesOf(text: string): Map<string, unknown> {
  const walk = (value: unknown, pointer: string): [string, unknown][] => {
    const inner = typeof value === 'string' && /^\s*[[{]/.test(value) ? parseJson(value) : value;
    if (!isRecord(inner)) return [[pointer, value]];
    return Object.entries(inner).flatMap(([key, member]) =>
      walk(member, `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    );
  };
  return new Map(walk(text, ''));
}

function parseJson(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

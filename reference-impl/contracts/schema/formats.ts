// Each format follows its RFC's grammar, which ajv-formats only approximates. No expression here
// has two ways to match the same text at length, so all run in linear time.
import { isIPv4, isIPv6 } from 'node:net';

const DATE = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])$/;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const MINUTES_A_DAY = 24 * 60;

function isDate(text: string): boolean {
  if (!DATE.test(text)) return false;
  const day = Number(text.slice(8));
  if (day <= 28) return true;
  const date = new Date(0);
  date.setUTCFullYear(Number(text.slice(0, 4)), Number(text.slice(5, 7)) - 1, day);
  return date.getUTCDate() === day;
}

function isTime(text: string): boolean {
  if (!TIME.test(text)) return false;
  if (text[6] !== '6') return true;
  // A leap second ends the last minute of a day in UTC.
  const minutes = (clock: string): number => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3, 5));
  const offset = /z$/i.test(text) ? 0 : minutes(text.slice(-5)) * (text.at(-6) === '-' ? -1 : 1);
  return (minutes(text) - offset + 1) % MINUTES_A_DAY === 0;
}

export function isDateTime(text: string): boolean {
  return (text[10] === 'T' || text[10] === 't') && isDate(text.slice(0, 10)) && isTime(text.slice(11));
}

const DURATION_TIME = String.raw`T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)`;
const DURATION_DATE = String.raw`(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)`;
const DURATION = new RegExp(String.raw`^P(?:${DURATION_DATE}(?:${DURATION_TIME})?|${DURATION_TIME}|\d+W)$`);

export const UUID = /^[\da-fA-F]{8}-[\da-fA-F]{4}-[\da-fA-F]{4}-[\da-fA-F]{4}-[\da-fA-F]{12}$/;

function isIpv6Address(text: string): boolean {
  return text.length <= 45 && !text.includes('%') && isIPv6(text);
}

const ATOM = "[\\w!#$%&'*+/=?^`{|}~-]+";
const LOCAL_PART = new RegExp(String.raw`^(?:${ATOM}(?:\.${ATOM})*|"(?:[ !#-[\]-~]|\\[ -~])*")$`);
const DOMAIN = /^[a-z\d]+(?:(?:-+|\.)[a-z\d]+)*$/i;

/** The `Mailbox` of RFC 5321. */
function isEmail(text: string): boolean {
  const at = text.lastIndexOf('@');
  if (at < 0 || !LOCAL_PART.test(text.slice(0, at))) return false;
  const domain = text.slice(at + 1);
  if (!domain.startsWith('[') || !domain.endsWith(']')) return DOMAIN.test(domain);
  const literal = domain.slice(1, -1);
  return /^IPv6:/i.test(literal) ? isIpv6Address(literal.slice(5)) : isIPv4(literal);
}

const uriText = (extra: string): string => String.raw`(?:[\w.~!$&'()*+,;=${extra}-]|%[\da-f]{2})*`;
const URI_PARTS = /^(?:([^:/?#]*):)?(?:\/\/([^/?#]*))?([^#]*)(?:#(.*))?$/s;
const SCHEME = /^[a-z][a-z\d+.-]*$/i;
const AUTHORITY = new RegExp(
  String.raw`^(?:${uriText(':')}@)?(?:\[([^\]]*)\]|${uriText('')})(?::\d*)?$`,
  'i',
);
const FUTURE_ADDRESS = /^v[\da-f]+\.[\w.~!$&'()*+,;=:-]+$/i;
const URI_TAIL = new RegExp(`^${uriText(':@/?')}$`, 'i');

/** The `URI-reference` of RFC 3986. */
function isUriReference(text: string): boolean {
  const [, scheme, authority = '', pathAndQuery = '', fragment = ''] = URI_PARTS.exec(text) ?? [];
  const host = AUTHORITY.exec(authority);
  if (!host || (scheme !== undefined && !SCHEME.test(scheme))) return false;
  if (host[1] !== undefined && !isIpv6Address(host[1]) && !FUTURE_ADDRESS.test(host[1])) return false;
  return URI_TAIL.test(pathAndQuery) && URI_TAIL.test(fragment);
}

export function isUri(text: string): boolean {
  return /^[^:/?#]+:/.test(text) && isUriReference(text);
}

const POINTER = '(?:/(?:[^~/]|~[01])*)*';

/** A schema that names any other format is refused, because it could not be asserted. */
export const FORMATS: Readonly<Record<string, RegExp | ((text: string) => boolean)>> = {
  'date-time': isDateTime,
  date: isDate,
  time: isTime,
  duration: DURATION,
  uuid: UUID,
  email: isEmail,
  uri: isUri,
  'uri-reference': isUriReference,
  ipv4: isIPv4,
  ipv6: isIpv6Address,
  'json-pointer': new RegExp(`^${POINTER}$`),
  'relative-json-pointer': new RegExp(String.raw`^(?:0|[1-9]\d*)(?:#|${POINTER})$`),
};

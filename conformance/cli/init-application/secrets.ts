/** Takes the place of every secret, so that a side service and its clients agree. Some keys must be this long. */
export const STAND_IN = 'not-a-secret-not-a-secret-not-a-secret';
/** Takes the place of every outside host. It can never resolve. */
export const NOWHERE = 'outside.invalid';

const SECRET =
  'pass(?:word|wd|phrase)?|pwd?|secrets?|token|credentials?|salt|pepper|auth|cookie|signature|jaas.config|licen[sc]e|(?<!routing.?|partition.?|message.?)keys?';
const SECRET_NAME = new RegExp(
  `(?:${SECRET})(?:[_.-]?(?:id|base|base64|hash|value|\\d+))?$|secret|password`,
  'i',
);
const SECRET_SETTING = new RegExp(
  `((?:${SECRET})["']?\\s*[=:]\\s*|(?:^|\\s)--?[\\w-]*(?:${SECRET})\\s+|\\b(?:Bearer|Basic) )(?!\\{\\{)("[^"]*"|'[^']*'|[^\\s;,&]+)`,
  'gi',
);
/** Letters and digits as no person writes them. */
const RANDOM = /(?=[\w+=-]*\d)(?=[\w+=-]*[a-z])[\w+=-]*[a-z\d]{16,}[\w+/=-]*|-----BEGIN[^]*/gi;
const OUTSIDE_HOST =
  /\b(?!127\.|0\.0\.0\.0)\d+\.\d+\.\d+\.\d+\b|(?:[\w.+-]+@)?\b(?:[a-z\d-]+\.)+(?:com|net|org|io|co|dev|cloud|ai|internal|local|corp|lan|de|uk|ru|br|eu|cn)(?![\w.-])/gi;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
export const isLocalHost = (host: string): boolean =>
  /^(|localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|[*+])$/.test(host);

/** A text without what looks like a secret or an outside host. */
export const harmless = (text: string): string =>
  text
    .replace(SECRET_SETTING, `$1${STAND_IN}`)
    .replace(RANDOM, STAND_IN)
    .replace(OUTSIDE_HOST, (found) => (found.includes('@') ? `someone@${NOWHERE}` : NOWHERE));

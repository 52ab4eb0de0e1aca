import { unescape } from 'node:querystring';

/** Shorter passwords, and `postgres`, are also ordinary words, which must stay readable. */
const DISTINCTIVE_LENGTH = 9;

/** `text` without the password of `url`, which need not be well formed. */
export function withoutCredentials(text: string, url: string): string {
  const written = [/^(?:[\w:+]+:\/\/)?[^:/]*:(.+)@/s.exec(url)?.[1], /password=([^&\s]+)/i.exec(url)?.[1]];
  return written
    .flatMap((password) => (password ? spellings(password) : []))
    .reduce(
      (safe, password) =>
        password.length >= DISTINCTIVE_LENGTH
          ? safe.replaceAll(password, '***')
          : safe.replace(labelled(password), '***'),
      text,
    );
}

function spellings(written: string): string[] {
  const plain = unescape(written);
  const inUrl = Object.assign(new URL('x://host'), { password: written }).password;
  return [written, plain, inUrl, encodeURIComponent(plain), JSON.stringify(plain).slice(1, -1)];
}

/** The password where it is shown as one: in a URL, or after its name. */
function labelled(password: string): RegExp {
  const literal = password.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`(?<=:)${literal}(?=@)|(?<=(?:password|pass|pwd)\\W{1,6})${literal}(?!\\w)`, 'gi');
}

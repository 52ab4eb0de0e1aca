import { unescape } from 'node:querystring';

/** `text` without the password of `url`, which need not be well formed. */
export function withoutCredentials(text: string, url: string): string {
  const passwords = [/^(?:\w+:\/\/)?[^:]*:(.+)@/s.exec(url)?.[1], /password=([^&\s]+)/i.exec(url)?.[1]];
  return passwords
    .flatMap((password) => (password ? [password, unescape(password)] : []))
    .reduce((safe, password) => safe.replaceAll(password, '***'), text);
}

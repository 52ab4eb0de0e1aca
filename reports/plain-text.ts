import { stripVTControlCharacters } from 'node:util';

/** Controls other than tab and newline, lone surrogates, non-characters, and what reorders or splits a line. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text that every format can hold. Colours are dropped, and what cannot be shown is spelled as `\u0000`. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(
      UNPRINTABLE,
      (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
    );
}

const copies = new WeakSet<object>();

/** A JSON value in which every string and key is plain text. Each writer asks, so a copy is not copied again. */
export function plainCopy<T extends object>(value: T): T {
  if (copies.has(value)) return value;
  const copy = JSON.parse(JSON.stringify(value), (_key, member: unknown) => {
    if (typeof member === 'string') return plainText(member);
    if (typeof member !== 'object' || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).map(([key, inner]) => [plainText(key), inner]));
  }) as T;
  copies.add(copy);
  return copy;
}

/** Plain text that GitHub Actions, Azure Pipelines and TeamCity will not read as a command. */
export function logText(text: string): string {
  return plainText(text)
    .replace(/^([^\S\n]*):(?=:)/gm, '$1: ')
    .replace(/##(?=\w*\[)/g, '## ');
}

export function oneLine(text: string, length: number): string {
  const characters = Array.from(text.slice(0, length * 8).replace(/\s+/g, ' '));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** The same for texts that differ only in their ids and numbers. */
export const withoutIds = (text: string): string => text.replace(/[\w-]*\d[\w-]*/g, '0');

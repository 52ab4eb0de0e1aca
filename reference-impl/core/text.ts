// With the `u` flag, a surrogate matches only when it has no partner.
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

export function requireIdentifier(name: string, value: unknown): void {
  if (typeof value !== 'string' || value.trim() === '') throw new TypeError(`${name} must not be blank.`);
}

/** Whether the text survives UTF-8 and a SQL text column unchanged. */
export function isStorable(text: string): boolean {
  return text.search(UNSTORABLE) === -1;
}

/** For diagnostics only: shortens the text and replaces whatever could not be stored. */
export function storableExcerpt(text: string, maxLength: number): string {
  const excerpt = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return excerpt.replace(UNSTORABLE, '\uFFFD');
}

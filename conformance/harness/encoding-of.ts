/** The base64 of a text depends on where in a three-byte group it starts. */
function base64Forms(secret: Buffer): string[] {
  return [0, 1, 2].map((skipped) => {
    const whole = secret.subarray(skipped, secret.length - ((secret.length - skipped) % 3));
    return whole.toString('base64');
  });
}

/** Prepares a text once, to look in it for secrets as they are, and in the forms in which loggers print bytes. */
export function encodingsIn(text: string): (secret: string) => string | undefined {
  const packed = text.replace(/\\[nr]|\s/g, '');
  const lowerCase = packed.toLowerCase();
  const standardBase64 = packed.replaceAll('-', '+').replaceAll('_', '/').replaceAll('\\/', '/');
  const hex = lowerCase.replace(/0x|\\+x|\\+u00|[%:,]/g, '');
  // A typed array becomes an object with numbered keys in JSON.
  const numbers = text.replace(/\\*"\d+\\*":/g, '').replace(/(?:\\n|[\s,])+/g, ',');
  return (secret) => {
    const bytes = Buffer.from(secret);
    if (lowerCase.includes(secret.toLowerCase())) return 'plain text';
    if (base64Forms(bytes).some((form) => standardBase64.includes(form))) return 'base64';
    if (hex.includes(bytes.toString('hex'))) return 'hex';
    return numbers.includes(bytes.join(',')) ? 'a list of bytes' : undefined;
  };
}

export const encodingOf = (secret: string, text: string): string | undefined => encodingsIn(text)(secret);

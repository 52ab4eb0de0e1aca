/** The base64 of a text depends on where in a three-byte group it starts. */
function base64Forms(secret: Buffer): string[] {
  return [0, 1, 2].map((skipped) => {
    const whole = secret.subarray(skipped, secret.length - ((secret.length - skipped) % 3));
    return whole.toString('base64');
  });
}

/** Looks for a secret as it is, and in the forms in which loggers print bytes. */
export function encodingOf(secret: string, text: string): string | undefined {
  const bytes = Buffer.from(secret);
  const packed = text.replace(/\\[nr]|\s/g, '');
  const lowerCase = packed.toLowerCase();
  if (lowerCase.includes(secret.toLowerCase())) return 'plain text';
  const standardBase64 = packed.replaceAll('-', '+').replaceAll('_', '/').replaceAll('\\/', '/');
  if (base64Forms(bytes).some((form) => standardBase64.includes(form))) return 'base64';
  if (lowerCase.replace(/0x|\\+x|\\+u00|[%:,]/g, '').includes(bytes.toString('hex'))) return 'hex';
  // A typed array becomes an object with numbered keys in JSON.
  const numbers = text.replace(/\\*"\d+\\*":/g, '').replace(/(?:\\n|[\s,])+/g, ',');
  return numbers.includes(bytes.join(',')) ? 'a list of bytes' : undefined;
}

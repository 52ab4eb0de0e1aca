import { isUtf8 } from 'node:buffer';
import { createScanner } from 'jsonc-parser/lib/umd/impl/scanner';
import { bytesOf } from '../arguments';
import type { ContractRefusal } from '../refusal';
import { Cursor } from './cursor';
import { Decimal } from './decimal';
import { resolveLimits, type Limits } from './limits';

export type Json<N = number> = null | boolean | string | N | Json<N>[] | JsonObject<N>;
export interface JsonObject<N = number> {
  [key: string]: Json<N>;
}

/** The scanner's `SyntaxKind`, which is a const enum and cannot be imported. */
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET, COMMA, COLON] = [1, 2, 3, 4, 5, 6];
const [NULL, TRUE, FALSE, STRING, NUMBER, LINE_BREAK, SPACE, END] = [7, 8, 9, 10, 11, 14, 15, 17];

/** Objects inherit nothing, so `__proto__` and `constructor` are keys like any other. */
const NOTHING = Object.freeze(Object.create(null) as object);

/** RFC 8259 and nothing more. The scanner finds tokens; the grammar and the limits are here. */
export class StrictParser<N> extends Cursor {
  private scanner = createScanner('');
  private hasEscapes = false;

  constructor(
    limits: Limits,
    private readonly readNumber: (text: string) => N,
  ) {
    super(limits);
  }

  parse(input: Uint8Array, sizeLimit: 'payloadBytes' | 'envelopeBytes'): Json<N> {
    const bytes = bytesOf(input, '$');
    if (bytes.length > this.limits[sizeLimit]) throw this.exceeded(sizeLimit);
    if (!isUtf8(bytes)) throw this.refusal('MALFORMED_UTF8', 'is not valid UTF-8');
    const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
    // Valid UTF-8 holds no surrogate, so only an escape can make a lone one.
    this.hasEscapes = text.includes('\\u');
    this.scanner = createScanner(text);
    const value = this.value(this.next());
    if (this.next() !== END) throw this.refusal('TRAILING_DATA', 'has data after the value');
    return value;
  }

  private next(): number {
    let token = this.scanner.scan();
    while (token === SPACE || token === LINE_BREAK) token = this.scanner.scan();
    if (this.scanner.getTokenError()) throw this.malformed('a well-formed token');
    return token;
  }

  private value(token: number): Json<N> {
    if (token === STRING) return this.string();
    if (token === NUMBER) return this.number();
    if (token === OPEN_BRACE) return this.object();
    if (token === OPEN_BRACKET) return this.array();
    if (token === TRUE || token === FALSE) return token === TRUE;
    if (token === NULL) return null;
    throw this.malformed('a value');
  }

  private string(): string {
    const text = this.scanner.getTokenValue();
    this.checkStringSize(text);
    if (this.hasEscapes) this.checkWellFormed(text);
    return text;
  }

  private number(): N {
    const text = this.scanner.getTokenValue();
    this.checkNumberSize(text);
    return this.readNumber(text);
  }

  private array(): Json<N>[] {
    this.checkDepth();
    const items: Json<N>[] = [];
    let token = this.next();
    if (token === CLOSE_BRACKET) return items;
    for (; ; token = this.next()) {
      if (items.length === this.limits.arrayLength) throw this.exceeded('arrayLength');
      this.path.push(items.length);
      items.push(this.value(token));
      this.path.pop();
      if (this.closes(CLOSE_BRACKET)) return items;
    }
  }

  private object(): JsonObject<N> {
    this.checkDepth();
    const members = Object.create(NOTHING) as JsonObject<N>;
    let token = this.next();
    if (token === CLOSE_BRACE) return members;
    for (let size = 0; ; size++, token = this.next()) {
      if (token !== STRING) throw this.malformed('a key');
      if (size === this.limits.objectSize) throw this.exceeded('objectSize');
      const key = this.string();
      this.path.push(key);
      if (members[key] !== undefined) throw this.refusal('DUPLICATE_KEY', 'is a duplicate key');
      if (this.next() !== COLON) throw this.malformed('a colon');
      members[key] = this.value(this.next());
      this.path.pop();
      if (this.closes(CLOSE_BRACE)) return members;
    }
  }

  private closes(closer: number): boolean {
    const token = this.next();
    if (token !== closer && token !== COMMA) throw this.malformed('a comma or a closing bracket');
    return token === closer;
  }

  private malformed(expected: string): ContractRefusal {
    return this.refusal('MALFORMED_JSON', `expected ${expected} before offset ${this.scanner.getPosition()}`);
  }
}

export type ExactJson = Json<number | Decimal>;

/** A JavaScript number where that prints the same digits, and a `Decimal` where it does not. */
function keepDigits(text: string): number | Decimal {
  const value = Number(text);
  return String(value) === text && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : new Decimal(text);
}

export function parsePayload(bytes: Uint8Array, limits?: Partial<Limits>): ExactJson {
  return new StrictParser(resolveLimits(limits), keepDigits).parse(bytes, 'payloadBytes');
}

/** The envelope is one level deeper than its payload. */
export function parseEnvelope(bytes: Uint8Array, limits?: Partial<Limits>): ExactJson {
  const resolved = resolveLimits(limits);
  return new StrictParser({ ...resolved, depth: resolved.depth + 1 }, keepDigits).parse(
    bytes,
    'envelopeBytes',
  );
}

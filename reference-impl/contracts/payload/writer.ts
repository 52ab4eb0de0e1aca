import { Cursor } from '../json/cursor';
import { Decimal } from '../json/decimal';
import type { ContractRefusal } from '../refusal';
import { isShortNumber } from '../schema/number-table';
import type { RecordShape, Shape } from './types';

/** Anything but printable ASCII that needs no escape. */
const NEEDS_CARE = /[^ !#-[\]-~]/;

/** Writes one payload. Each field is read once, and the text that is kept is the snapshot. */
export class PayloadWriter extends Cursor {
  private text = '';
  private bytes = 0;
  private shortNumbers = true;

  write(payload: unknown, shape: RecordShape): { text: string; bytes: number; shortNumbers: boolean } {
    this.record(payload, shape);
    return { text: this.text, bytes: this.bytes, shortNumbers: this.shortNumbers };
  }

  private emit(text: string, bytes = text.length): void {
    this.bytes += bytes;
    if (this.bytes > this.limits.payloadBytes) throw this.exceeded('payloadBytes');
    this.text += text;
  }

  private value(value: unknown, shape: Shape): void {
    switch (shape.kind) {
      case 'string':
        if (typeof value !== 'string') throw this.wrongType('a string');
        this.string(value);
        return;
      case 'enum':
        if (!shape.values.has(value)) throw this.wrongType("one of the enum's values");
        this.string(String(value));
        return;
      case 'boolean':
        if (typeof value !== 'boolean') throw this.wrongType('a boolean');
        this.emit(value ? 'true' : 'false');
        return;
      case 'int32':
        if (typeof value !== 'number' || (value | 0) !== value) throw this.wrongType('a 32-bit integer');
        this.number(String(value));
        return;
      case 'int64':
        if (typeof value !== 'bigint' || BigInt.asIntN(64, value) !== value)
          throw this.wrongType('a 64-bit bigint');
        this.number(String(value));
        return;
      case 'double':
        if (typeof value !== 'number') throw this.wrongType('a number');
        if (!Number.isFinite(value)) throw this.refusal('NON_FINITE_NUMBER', 'is not a finite number');
        this.number(String(value));
        return;
      case 'decimal':
        this.decimal(value);
        return;
      case 'list':
        this.list(value, shape.item);
        return;
      case 'record':
        this.record(value, shape);
        return;
    }
  }

  private string(value: string): void {
    this.checkStringSize(value);
    if (!NEEDS_CARE.test(value)) {
      this.emit(`"${value}"`);
      return;
    }
    this.checkWellFormed(value);
    const quoted = JSON.stringify(value);
    this.emit(quoted, Buffer.byteLength(quoted));
  }

  private decimal(value: unknown): void {
    const text = Decimal.textOf(value);
    if (text === undefined) throw this.wrongType('a Decimal');
    this.number(text);
  }

  private number(text: string): void {
    this.checkNumberSize(text);
    this.shortNumbers &&= isShortNumber(text);
    this.emit(text);
  }

  private list(list: unknown, item: Shape): void {
    // `Array.prototype` is itself an array, in every realm. A subclass's prototype is not.
    if (!Array.isArray(list) || !Array.isArray(Object.getPrototypeOf(list)))
      throw this.wrongType('a plain array');
    if ('toJSON' in list) throw this.wrongType('free of toJSON');
    this.checkDepth();
    const { length } = list;
    if (length > this.limits.arrayLength) throw this.exceeded('arrayLength');
    const items: unknown[] = [];
    for (let index = 0; index < length; index++) items.push(list[index]);
    if (list.length !== length) throw this.listChanged();
    this.emit('[');
    for (let index = 0; index < length; index++) {
      if (index > 0) this.emit(',');
      this.path.push(index);
      this.value(items[index], item);
      this.path.pop();
    }
    if (!stillHolds(list, items)) throw this.listChanged();
    this.emit(']');
  }

  private record(value: unknown, shape: RecordShape): void {
    if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== shape.prototype) {
      throw this.wrongType(`exactly a ${shape.name}: no subclass, and no plain object`);
    }
    if ('toJSON' in value) throw this.wrongType('free of toJSON');
    this.checkDepth();
    if (hasUndeclaredKey(value, shape))
      throw this.wrongType(`free of fields that ${shape.name} does not declare`);
    let size = 0;
    for (const { name, shape: fieldShape, optional, first, later } of shape.fields) {
      const member = (value as Record<string, unknown>)[name];
      if (member === undefined && optional) continue;
      if (size === this.limits.objectSize) throw this.exceeded('objectSize');
      this.checkStringSize(name);
      this.emit(size++ === 0 ? first : later);
      this.path.push(name);
      this.value(member, fieldShape);
      this.path.pop();
    }
    this.emit(size === 0 ? '{}' : '}');
  }

  private wrongType(expected: string): ContractRefusal {
    return this.refusal('WRONG_TYPE', `must be ${expected}`);
  }

  private listChanged(): ContractRefusal {
    return this.refusal('LIST_CHANGED', 'changed while it was read');
  }
}

function hasUndeclaredKey(value: object, { fields }: RecordShape): boolean {
  return Object.keys(value).some(
    (key, index) => fields[index]?.name !== key && !fields.some(({ name }) => name === key),
  );
}

/** Looks at descriptors, so that no getter runs a second time. */
function stillHolds(list: readonly unknown[], items: readonly unknown[]): boolean {
  return (
    list.length === items.length &&
    items.every((item, index) => {
      const held = Object.getOwnPropertyDescriptor(list, index);
      return held !== undefined && (held.get !== undefined || held.value === item);
    })
  );
}

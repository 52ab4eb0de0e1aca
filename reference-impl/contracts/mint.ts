import { ContractRefusal } from './refusal';

declare const compiled: unique symbol;

/** No object literal has this type, so a forgery fails to compile as well as to run. */
export type Compiled<T> = Readonly<T> & { readonly [compiled]: true };

/** Issues frozen values and recognizes them later. A copy, a proxy or an heir of one is not recognized. */
export class Mint<T extends object, Hidden = true> {
  private readonly issued = new WeakMap<object, Hidden>();

  constructor(private readonly maker: string) {}

  issue(value: T, hidden: Hidden): Compiled<T> {
    this.issued.set(deepFreeze(value), hidden);
    return value as Compiled<T>;
  }

  /** What was put aside with the value. Refuses a value that this mint did not issue. */
  open(value: Compiled<T>, path: string): Hidden {
    const hidden = this.issued.get(value);
    if (hidden === undefined)
      throw new ContractRefusal('NOT_COMPILED', path, `was not made by ${this.maker}`);
    return hidden;
  }
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

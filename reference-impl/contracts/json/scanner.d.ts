// The package's main file passes `require` around as a value, which bundlers cannot follow.
// Its scanner stands alone.
declare module 'jsonc-parser/lib/umd/impl/scanner' {
  export function createScanner(text: string): {
    scan(): number;
    setPosition(offset: number): void;
    getPosition(): number;
    getTokenValue(): string;
    getTokenError(): number;
  };
}

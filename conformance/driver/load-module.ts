import { createJiti } from 'jiti';

/** The default export of a user's module, or the module itself where it has none. */
export function loadModule(file: string): Promise<unknown> {
  return createJiti(__filename, { tryNative: /\.[cm]?js$/.test(file) }).import(file, { default: true });
}

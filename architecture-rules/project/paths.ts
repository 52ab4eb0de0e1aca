import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** Paths are absolute, real and written with forward slashes, as the compiler writes them. */
export function realPath(...segments: string[]): string {
  const file = path.resolve(...segments);
  return (existsSync(file) ? realpathSync.native(file) : file).replaceAll(path.sep, '/');
}

export function isInside(directory: string, file: string): boolean {
  return file === directory || file.startsWith(`${directory}/`);
}

export const isSource = (file: string): boolean => /\.[cm]?[jt]sx?$/.test(file);
export const hasTestName = (file: string): boolean => /[.-](test|spec)(-d)?\.[cm]?[jt]sx?$/.test(file);
export const isInstalled = (file: string): boolean => file.includes('/node_modules/');

/** `@scope/name` of `@scope/name/deep/file`. */
export function packageOfSpecifier(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** The package that an installed file belongs to, or that its `@types` package describes. */
export function packageOfFile(file: string): string {
  return typedPackage(packageOfSpecifier(file.split('/node_modules/').at(-1) ?? ''));
}

export function typedPackage(name: string): string {
  return name.replace(/^@types\/(.+)__(.+)/, '@$1/$2').replace(/^@types\//, '');
}

/** The directory and each one above it. */
export function ancestors(directory: string): string[] {
  const parent = path.posix.dirname(directory);
  return parent === directory || parent === '.' ? [directory] : [directory, ...ancestors(parent)];
}

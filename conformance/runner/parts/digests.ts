import { homedir } from 'node:os';
import path from 'node:path';
import type { CommonConfig } from '../../config/config-schema';
import { packageFile } from '../../support/package-file';
import { sha256 } from '../../support/sha256';
import { repositoryOf } from '../revision';

/** Of a JSON value, whatever the order of its keys. `rewrite` sees each member first. */
export function digestOf(value: unknown, rewrite = (_key: string, member: unknown) => member): string {
  const text = JSON.stringify(value, (key, given: unknown) => {
    const member = rewrite(key, given);
    if (typeof member !== 'object' || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return sha256(text);
}

/** Replaces the places that differ between machines by their names, the innermost first. */
function withoutPlaces(directory: string): (text: string) => string {
  const places = Object.entries({
    config: directory,
    repository: repositoryOf(directory),
    package: packageFile(),
    node: process.execPath,
    home: homedir(),
  })
    .flatMap(([name, place]) => (place && place !== '/' ? [{ name, place: path.resolve(place) }] : []))
    .sort((a, b) => b.place.length - a.place.length)
    .map(({ name, place }) => {
      const literal = place.replace(/[^\w/]/g, '\\$&');
      return { name, pattern: new RegExp(`(?<![\\w.>-])${literal}(?![\\w.-])`, 'g') };
    });
  return (text) => places.reduce((rest, { name, pattern }) => rest.replace(pattern, `<${name}>`), text);
}

/** A digest for each top-level key. Where the checkout and the services are, and any password, are no part of it. */
export function configDigests(config: CommonConfig, directory: string): Record<string, string> {
  const { $schema: _schema, baseline: _baseline, services = {}, ...subjects } = config;
  const images = Object.entries(services).flatMap(([name, one]) => (one?.image ? [[name, one.image]] : []));
  const portable = withoutPlaces(directory);
  const rewrite = (key: string, member: unknown): unknown => {
    if (/password/i.test(key)) return undefined;
    return typeof member === 'string' ? portable(member) : member;
  };
  return Object.fromEntries(
    Object.entries<unknown>({ ...subjects, services: images.sort() })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, digestOf(value, rewrite)]),
  );
}

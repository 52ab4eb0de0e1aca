import type { SchemaObject } from 'ajv';
import type { ArchitectureConfig } from '../../../architecture-rules/config';
import { object, text } from '../../harness/schema-parts';

const names = { type: 'array', items: text };
const globs = { ...names, minItems: 1 };

const properties: Record<keyof ArchitectureConfig, SchemaObject> = {
  classes: globs,
  tsconfig: text,
  core: globs,
  compositionRoot: globs,
  reportType: text,
  reportPort: text,
  adapters: globs,
  tests: globs,
  coreTests: globs,
  allowedImports: names,
  bannedLibraries: names,
  buildTools: names,
  brokerSdks: names,
  layers: { type: 'object', additionalProperties: globs },
  edges: { type: 'object', additionalProperties: names },
  ports: globs,
  internalTypes: globs,
  failClosedPublisher: text,
  failOpenLogger: text,
};

export const ARCHITECTURE_SCHEMA = object(properties, ['core']);

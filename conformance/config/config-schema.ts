import type { SchemaObject } from 'ajv';
import { object, text } from '../harness/schema-parts';
import type { Suite } from '../harness/suite';
import { SERVICES } from './service-definitions';

/** The keys that belong to the run, not to one suite. */
export interface CommonConfig {
  $schema?: string;
  /** The baseline file. `outbox-conformance.baseline.json` by default. */
  baseline?: string;
  /** What subjects may connect to outside the fence: `host:port`, or the path of a Unix socket. */
  reach?: string[];
  /** For each service, such as `postgres` or `kafka`: a server to use, or an image to start. */
  services?: Record<string, { url?: string; image?: string } | undefined>;
}

const ADDRESS = String.raw`^(/.+|([\w.-]+|\[[\da-fA-F:.]+\]):[1-9]\d{0,4})$`;

// Either may be blank, which means unset: that is how CI systems pass a missing secret.
const service = object({ url: { type: 'string' }, image: { type: 'string' } });

export function configSchema(suites: readonly Suite[]): SchemaObject {
  return object({
    ...Object.fromEntries(suites.map((suite) => [suite.key, suite.configSchema])),
    services: object(Object.fromEntries(SERVICES.map(({ name }) => [name, service]))),
    reach: { type: 'array', items: { type: 'string', pattern: ADDRESS } },
    baseline: text,
    $schema: text,
  });
}

import Ajv2020 from 'ajv/dist/2020';
import { isRecord } from '../arguments';
import { sha256 } from '../hashing/digest';
import { canonicalJson } from '../json/canonical';
import { ContractRefusal } from '../refusal';

const BASE = 'https://json-schema.org/draft/2020-12';
export const DIALECT = `${BASE}/schema`;

/** The SHA-256 of each meta-schema's canonical JSON, by `$id`. Values are hashed, as a bundle has no files. */
export const META_SCHEMA_PINS: Readonly<Record<string, string>> = Object.freeze({
  [`${BASE}/schema`]: 'c1cacf82bea665da4dbaf58eb341b7af39420d4c9248a012aba3436ef1f802bb',
  [`${BASE}/meta/applicator`]: '46a5141432ac51fff467e6c2230c19cba0b07d6a492c0fb062a1a852c370eed7',
  [`${BASE}/meta/unevaluated`]: '61f01418e98cdbb0ad0fbfbd593780bdadb7fb745a7adff646d26c103bc6d166',
  [`${BASE}/meta/content`]: 'adcc808be6d10c12a2fcdf3123ecc4b56b18df58fc86001f2740ddd10fdeedfd',
  [`${BASE}/meta/core`]: 'fc882f9fe8343beacb4b47b4a65441a9bfe2a15f279c66ceb6ddd65da7586edd',
  [`${BASE}/meta/format-annotation`]: 'f35165bc538974536af0c491819172f68e32e304e677742e67fe12f008731e60',
  [`${BASE}/meta/meta-data`]: '5b3b96d59a4a2f16fc72a0dcaf758aea40aae866a61ac9d0d71dd9d6a8603115',
  [`${BASE}/meta/validation`]: '34fba27426a2fe175b459326a4013434775f06dd33d1209cab9028decae1e240',
});

let shared: Ajv2020 | undefined;

/** Compares the pins with the meta-schemas inside the validator, and returns the check that uses them. */
export function pinnedMetaSchemaCheck(): (schema: unknown, name: string) => void {
  const ajv = (shared ??= new Ajv2020({ logger: false, validateFormats: false }));
  for (const id of new Set([...Object.keys(META_SCHEMA_PINS), ...Object.keys(ajv.schemas)])) {
    const used = ajv.schemas[id]?.schema;
    if (!isRecord(used) || used.$id !== id || sha256(canonicalJson(used)) !== META_SCHEMA_PINS[id]) {
      throw new ContractRefusal('META_SCHEMA_MISMATCH', id, 'differs from the pinned meta-schema');
    }
  }
  return (schema, name) => {
    if (ajv.validate(DIALECT, schema)) return;
    const [error] = ajv.errors ?? [];
    const problem = `breaks the Draft 2020-12 meta-schema: ${error?.message ?? 'invalid'}`;
    throw new ContractRefusal('INVALID_SCHEMA', `${name}#${error?.instancePath ?? ''}`, problem);
  };
}

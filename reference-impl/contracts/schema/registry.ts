import { isRecord, listOf, refuseDuplicates, sortedBy } from '../arguments';
import { digest } from '../hashing/digest';
import { resolveLimits, type Limits } from '../json/limits';
import { StrictParser } from '../json/parser';
import { formatPath, pointerSegments, type Segment } from '../json/path';
import { deepFreeze } from '../mint';
import { ContractRefusal } from '../refusal';
import { readDocument, type SchemaSource } from './document';
import { link } from './linker';
import { pinnedMetaSchemaCheck } from './meta-schemas';
import type { Schema } from './model';
import { NumberTable } from './number-table';
import { Validator } from './validator';

export type Verdict =
  | { readonly valid: true }
  | { readonly valid: false; readonly path: string; readonly keyword: string; readonly problem: string };

export interface SchemaRegistry {
  /** Sorted by id. */
  readonly schemas: readonly { readonly id: string; readonly sha256: string }[];
  readonly digest: string;
  readonly limits: Limits;
  /** Throws `ContractRefusal` for bytes that the strict parser refuses, before any keyword runs. */
  readonly validate: (schemaId: string, bytes: Uint8Array) => Verdict;
}

export interface Validators {
  readonly registry: SchemaRegistry;
  /**
   * For the writer's own bytes, when all their numbers are short. Those are strict JSON within the
   * limits already, so the built-in parser reads the same value from them, much sooner.
   */
  readonly validateWritten: (schemaId: string, bytes: Buffer) => Verdict;
}

const VALID: Verdict = Object.freeze({ valid: true });

/** Verifies and compiles every schema now. Nothing can be added, and nothing is read or fetched. */
export function createSchemaRegistry(
  sources: readonly SchemaSource[],
  limits?: Partial<Limits>,
): SchemaRegistry {
  const named = listOf(sources, 'schemas').map((source, index) => ({ source, name: `schemas[${index}]` }));
  return loadSchemas(named, resolveLimits(limits)).registry;
}

/** Also gives each source's id and root, in the order given, for the catalog to check against its types. */
export function loadSchemas(
  sources: readonly { source: SchemaSource; name: string }[],
  limits: Limits,
): Validators & { loaded: { id: string; sha256: string; root: Schema }[] } {
  const checkAgainstMetaSchema = pinnedMetaSchemaCheck();
  const numbers = new NumberTable();
  const given = sources.map(({ source, name }) => readDocument(source, name, numbers));
  numbers.keep();
  // The same bytes twice are one schema. Different bytes under one id are a conflict.
  const documents = sortedBy([...new Map(given.map((one) => [one.sha256, one])).values()], ({ id }) => id);
  const ids = documents.map(({ id }) => id);
  refuseDuplicates(ids, 'schemas', '$id');
  for (const { id, root } of documents) checkAgainstMetaSchema(root, id);

  const located = link(documents);
  const rootOf = (id: string): Schema => located.get(`${id}#`) ?? false;
  const roots = new Map(ids.map((id) => [id, rootOf(id)]));
  const validator = new Validator([...roots.values()], located.values(), numbers);

  function judge(schemaId: string, value: unknown): Verdict {
    const root = roots.get(schemaId);
    if (!root) throw new ContractRefusal('UNKNOWN_SCHEMA', schemaId, 'is not in the registry');
    const fault = validator.validate(root, value);
    if (!fault) return VALID;
    return {
      valid: false,
      path: pathTo(fault.pointer, value),
      keyword: fault.keyword,
      problem: fault.problem,
    };
  }

  function validate(schemaId: string, bytes: Uint8Array): Verdict {
    try {
      return judge(schemaId, new StrictParser(limits, numbers.read).parse(bytes, 'payloadBytes'));
    } finally {
      numbers.forget();
    }
  }

  const schemas = documents.map(({ id, sha256 }) => ({ id, sha256 }));
  const identities = schemas.flatMap(({ id, sha256 }) => [id, { sha256 }]);
  return {
    registry: deepFreeze({
      schemas,
      digest: digest('outbox.schemas.v1', [ids.length, ...identities]),
      limits,
      validate,
    }),
    validateWritten: documents.some(({ root }) => namesInheritedKey(root))
      ? validate
      : (schemaId, bytes) => judge(schemaId, JSON.parse(bytes.toString())),
    loaded: given.map(({ id, sha256 }) => ({ id, sha256, root: rootOf(id) })),
  };
}

/** Ajv would find a key such as `constructor` on every object that the built-in parser makes. */
function namesInheritedKey(schema: object): boolean {
  const text = JSON.stringify(schema);
  return Object.getOwnPropertyNames(Object.prototype).some((name) => text.includes(`"${name}"`));
}

/** Only the value can tell an index from a key made of digits, which may be data. */
function pathTo(pointer: string, root: unknown): string {
  let value = root;
  const segments = pointerSegments(pointer).map((step): Segment => {
    const parent = value;
    value = Array.isArray(parent) ? parent[Number(step)] : isRecord(parent) ? parent[step] : undefined;
    return Array.isArray(parent) ? Number(step) : step;
  });
  return formatPath(segments);
}

export { compileCatalog, type CatalogOptions, type CompiledCatalog } from './catalog/catalog';
export type { CompiledContract, ContractContribution } from './catalog/contract';
export {
  compileBindings,
  type BindingSettings,
  type CompiledBinding,
  type CompiledBindings,
  type DeploymentSettings,
} from './deployment/bindings';
export { CAPABILITY_CARDS, type CapabilityCard, type CardSelection } from './deployment/cards';
export {
  bindingFor,
  compileDescriptor,
  type ActiveDescriptor,
  type Deployment,
  type DisabledDescriptor,
} from './deployment/descriptor';
export { combineEvidence, readEvidence, type EvidenceManifest, type EvidencePart } from './evidence/manifest';
export { EVIDENCE_SCHEMA_ID, evidenceSchema } from './evidence/manifest-schema';
export { sha256 } from './hashing/digest';
export { partitionKeyV1, type PartitionIdentity } from './hashing/partition-key';
export { Decimal } from './json/decimal';
export { DEFAULT_LIMITS, type Limits } from './json/limits';
export { parseEnvelope, parsePayload, type ExactJson } from './json/parser';
export { createEncoder, type EncodedEvent, type Encoder, type EventMetadata } from './payload/encoder';
export {
  field,
  record,
  type FieldType,
  type OptionalType,
  type RecordClass,
  type Values,
} from './payload/types';
export { ContractRefusal, type RefusalCode } from './refusal';
export type { SchemaSource } from './schema/document';
export { META_SCHEMA_PINS } from './schema/meta-schemas';
export { createSchemaRegistry, type SchemaRegistry, type Verdict } from './schema/registry';

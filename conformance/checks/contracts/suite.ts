import { DRIVER_CONFIG_PROPERTIES, workerOptions, type DriverConfig } from '../../driver/driver-config';
import { object } from '../../harness/schema-parts';
import type { Subject, Suite } from '../../harness/suite';
import { BINDING_CHECKS } from './bindings';
import { CARD_CHECKS } from './cards';
import { CATALOG_CHECKS } from './catalog';
import { DIGEST_CHECKS } from './digests';
import { ENCODER_CHECKS } from './encoder';
import { ENCODER_INPUT_CHECKS } from './encoder-input';
import { EVIDENCE_CHECKS } from './evidence';
import type { ContractsCheck, Fork } from './fork';
import { LIMIT_CHECKS } from './limits';
import { PARSER_CHECKS } from './parser';
import { PARTITION_KEY_CHECKS } from './partition-key';
import { PATTERN_CHECKS } from './patterns';
import { referenceBytes } from './reference-bytes';
import { SCHEMA_LOADING_CHECKS } from './schema-loading';
import { openSession } from './session';
import { VALIDATION_CHECKS } from './validation';

export interface ContractsConfig extends DriverConfig {
  /** Also hold the implementation to the reference's exact keys, digests and envelopes. */
  referenceBytes?: boolean;
}

const PROPERTY_CHECKS: readonly ContractsCheck[] = [
  ...CATALOG_CHECKS,
  ...BINDING_CHECKS,
  ...CARD_CHECKS,
  ...DIGEST_CHECKS,
  ...PARTITION_KEY_CHECKS,
  ...ENCODER_CHECKS,
  ...ENCODER_INPUT_CHECKS,
  ...PARSER_CHECKS,
  ...LIMIT_CHECKS,
  ...SCHEMA_LOADING_CHECKS,
  ...VALIDATION_CHECKS,
  ...PATTERN_CHECKS,
  ...EVIDENCE_CHECKS,
];
const ALL_CHECKS = [...PROPERTY_CHECKS, referenceBytes];

const OWN_BYTES = {
  id: 'contracts-reference-bytes',
  text: "Hash layouts and envelope fields were judged by their properties, not compared with the reference's bytes.",
};

export const contractsSuite: Suite<ContractsConfig> = {
  key: 'contracts',
  title: 'Wire contracts',
  configSchema: object({ ...DRIVER_CONFIG_PROPERTIES, referenceBytes: { type: 'boolean' } }),
  catalogue: ALL_CHECKS,
  seconds: 0.1,
  subjects(config, project) {
    const options = workerOptions(config, project, 'contracts');
    const subject: Subject<Fork> = {
      kind: 'contracts',
      name: 'contracts',
      checks: config.referenceBytes ? ALL_CHECKS : PROPERTY_CHECKS,
      open: () => openSession(options),
      conclude: () => ({ unsupportedClaims: config.referenceBytes ? [] : [OWN_BYTES] }),
    };
    return [subject];
  },
};

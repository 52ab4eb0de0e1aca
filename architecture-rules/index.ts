export { ruleCatalogue, type RuleId } from './catalogue';
export {
  assertArchitecture,
  checkArchitecture,
  type ArchitectureOptions,
  type ArchitectureResult,
} from './check-architecture';
export { ArchitectureConfigError, type ArchitectureConfig } from './config';
export type { Judgement, Violation } from './rule';

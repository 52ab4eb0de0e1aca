import type { RuleId } from '../catalogue';
import type { Rule } from '../rule';
import { coreManifest } from './core-manifest';
import { corePurity } from './core-purity';
import { coreTestPurity } from './core-test-purity';
import { failClosedPublisher } from './fail-closed-publisher';
import { layers } from './layers';
import { noLeakedTypes } from './no-leaked-types';
import { noNoopBinding } from './no-noop-binding';
import { reportConstruction } from './report-construction';
import { reportPortRule } from './report-port';
import { reportShape } from './report-shape';
import { singleReporter } from './single-reporter';

export const rules: Record<RuleId, Rule> = {
  'architecture/core-purity': corePurity,
  'architecture/core-test-purity': coreTestPurity,
  'architecture/core-manifest': coreManifest,
  'architecture/report-shape': reportShape,
  'architecture/report-port': reportPortRule,
  'architecture/report-construction': reportConstruction,
  'architecture/no-noop-binding': noNoopBinding,
  'architecture/single-reporter': singleReporter,
  'architecture/layers': layers,
  'architecture/no-leaked-types': noLeakedTypes,
  'architecture/fail-closed-publisher': failClosedPublisher,
};

import { createRequire } from 'node:module';
import { ruleCatalogue, type RuleId } from '../../../architecture-rules/catalogue';
import { ArchitectureConfigError, type ArchitectureConfig } from '../../../architecture-rules/config';
import type { Inspection } from '../../../architecture-rules/inspection';
import type { Claim } from '../../../reports/model';
import { demandNone, SetupError, type Check } from '../../harness/check';
import { leftOutWhen } from '../../harness/needs';
import type { Project, Subject, Suite } from '../../harness/suite';
import { ARCHITECTURE_SCHEMA } from './config-schema';

interface Context {
  readonly inspection: Inspection;
  readonly claims: Claim[];
}

type RuleCheck = Check<Context> & { readonly id: RuleId };

const CHECKS = ruleCatalogue.map((description): RuleCheck => ({
  ...description,
  level: 'required',
  needs: [
    leftOutWhen((open: () => Inspection) => {
      try {
        return open().leftOut(description.id);
      } catch {
        // The check meets the same error and reports it, while other subjects still run.
        return undefined;
      }
    }),
  ],
  run({ inspection, claims }) {
    const { id } = description;
    const { violations, summary, unseen } = withSetupErrors(() => inspection.judge(id));
    if (unseen) claims.push({ id, text: `${id} could not see ${unseen}.` });
    demandNone(violations);
    return { summary: unseen ? `${summary}; not seen: ${unseen}` : summary };
  },
}));

const STATIC_ONLY: Claim = {
  id: 'architecture/run-time-behaviour',
  text: 'What the code does at run time: the architecture rules read sources, and run nothing.',
};

function withSetupErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ArchitectureConfigError)) throw error;
    throw new SetupError(`architecture: ${error.message}`, { cause: error });
  }
}

/** The compiler loads on first use, and synchronously: which rules apply is settled while the run is planned. */
function inspect(config: ArchitectureConfig, directory: string): Inspection {
  const load = createRequire(__filename);
  const rules = load('../../../architecture-rules/inspection') as { Inspection: typeof Inspection };
  return new rules.Inspection(config, directory);
}

function subjectOf(config: ArchitectureConfig, { directory }: Project): Subject<Context> {
  const claims = [STATIC_ONLY];
  let opened: Inspection | undefined;
  const open = (): Inspection => (opened ??= withSetupErrors(() => inspect(config, directory)));
  return {
    kind: 'architecture',
    name: 'codebase',
    checks: CHECKS,
    facts: open,
    open() {
      const inspection = open();
      return Promise.resolve({
        details: { tsconfig: config.tsconfig ?? 'tsconfig.json', ...inspection.details },
        run: (check) => check.run({ inspection: open(), claims }),
        close() {
          opened = undefined;
          return Promise.resolve();
        },
      });
    },
    conclude: () => ({ unsupportedClaims: claims }),
  };
}

export const architectureSuite: Suite<ArchitectureConfig> = {
  key: 'architecture',
  title: 'Architecture',
  configSchema: ARCHITECTURE_SCHEMA,
  catalogue: CHECKS,
  subjects: (config, project) => [subjectOf(config, project)],
};

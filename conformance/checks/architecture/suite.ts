import { createRequire } from 'node:module';
import { javaOnlyRules, ruleCatalogue, type RuleId } from '../../../architecture-rules/catalogue';
import { ArchitectureConfigError, type ArchitectureConfig } from '../../../architecture-rules/config';
import type { Inspection } from '../../../architecture-rules/inspection';
import type { Judgement } from '../../../architecture-rules/rule';
import type { Claim } from '../../../reports/model';
import { demandNone, SetupError, type Check, type CheckDescription } from '../../harness/check';
import { leftOutWhen } from '../../harness/needs';
import type { Project, Subject, Suite } from '../../harness/suite';
import { ARCHITECTURE_SCHEMA } from './config-schema';
import { inspectJava, leftOutOfJava } from './java/inspection';

interface Context {
  readonly inspection: { details: Record<string, string>; judge(id: string): Judgement | Promise<Judgement> };
  readonly claims: Claim[];
}

/** Why a rule does not apply, where that is known while the run is planned. */
type Facts = (id: string) => string | undefined;

function checkOf(description: Omit<CheckDescription, 'level'>): Check<Context, Facts> {
  const { id } = description;
  return {
    ...description,
    level: 'required',
    needs: [leftOutWhen((leftOut: Facts) => leftOut(id))],
    async run({ inspection, claims }) {
      const { violations, summary, unseen } = await withSetupErrors(() => inspection.judge(id));
      if (unseen) claims.push({ id, text: `${id} could not see ${unseen}.` });
      demandNone(violations);
      return { summary: unseen ? `${summary}; not seen: ${unseen}` : summary };
    },
  };
}

const CHECKS = ruleCatalogue.map(checkOf);
const JAVA_CHECKS = [...CHECKS, ...javaOnlyRules.map(checkOf)];

async function withSetupErrors<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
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
  const claims: Claim[] = [];
  let compiled: Inspection | undefined;
  const typeScript = (): Inspection => (compiled ??= inspect(config, directory));
  return {
    kind: 'architecture',
    name: 'codebase',
    checks: config.classes ? JAVA_CHECKS : CHECKS,
    facts(id: string) {
      try {
        return config.classes ? leftOutOfJava(config, id) : typeScript().leftOut(id as RuleId);
      } catch {
        // The check meets the same error and reports it, while other subjects still run.
        return undefined;
      }
    },
    async open(_run, selected) {
      const ids = selected.map(({ id }) => id);
      const opening = () => (config.classes ? inspectJava(config, directory, ids) : typeScript());
      const inspection = await withSetupErrors<Context['inspection']>(opening);
      const tsconfig = config.classes ? undefined : (config.tsconfig ?? 'tsconfig.json');
      return {
        details: { ...(tsconfig && { tsconfig }), ...inspection.details },
        run: (check) => check.run({ inspection, claims }),
        close() {
          compiled = undefined;
          return Promise.resolve();
        },
      };
    },
    conclude: () => ({ unsupportedClaims: claims }),
  };
}

export const architectureSuite: Suite<ArchitectureConfig> = {
  key: 'architecture',
  title: 'Architecture',
  configSchema: ARCHITECTURE_SCHEMA,
  catalogue: JAVA_CHECKS,
  seconds: 0.5,
  subjects: (config, project) => [subjectOf(config, project)],
};

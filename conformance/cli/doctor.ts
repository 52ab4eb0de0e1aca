import { Argument, type Command } from 'commander';
import { logText } from '../../reports/plain-text';
import { SERVICE_SOURCES } from '../../reports/wording';
import { readCluster } from '../checks/topics/read-cluster';
import type { Config } from '../config/define-config';
import { configsIn, loadConfig } from '../config/load-config';
import { fenceInForce } from '../fence/fence';
import { planRun } from '../runner/plan';
import { SERVICES } from '../config/service-definitions';
import { ServicePool } from '../services/service-pool';
import { SUITES } from '../suites';
import { errorMessage } from '../support/error-message';
import type { Project } from '../support/project';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('start and stop each service, and show the fix for any that cannot start')
    .addArgument(
      new Argument('[services...]', 'by default those that the config uses, or postgres and kafka').choices(
        SERVICES.map(({ name }) => name),
      ),
    )
    .option('--config <file>', 'the config (default: the one here, if there is one)')
    .action(async (named: string[], flags: { config?: string }) => {
      const { config, project } = (await validConfig(flags.config)) ?? {};
      const fence = fenceInForce();
      print(fence.byKernel ? 'ok' : 'WARNING', 'fence', fence.text);
      const usual = config ? servicesUsedBy(config) : ['postgres', 'kafka'];
      const chosen = SERVICES.filter(({ name }) => (named.length > 0 ? named : usual).includes(name));
      for (const definition of chosen) {
        const pool = new ServicePool(config?.services);
        await examine(definition.name, async () => {
          const { source, version } = await pool.get(definition);
          return `${SERVICE_SOURCES[source]}, version ${version}`;
        }).finally(() => pool.stop());
      }
      const topics = config?.topics;
      if (!topics || !project || named.length > 0) return;
      // The team's own cluster is only read, as in a run.
      await examine('topics', async () => {
        const facts = [...(await readCluster(topics, project)).values()];
        const readable = facts.filter(({ settings }) => 'value' in settings).length;
        return `the cluster answers, and shows the settings of ${readable} of ${facts.length} topics`;
      });
    });
}

function servicesUsedBy({ relay, blackBox, consumer, adapters = [], services = {} }: Config): unknown[] {
  return [
    (relay ?? blackBox ?? consumer) && 'postgres',
    (relay?.endToEnd ?? consumer) && 'kafka',
    blackBox?.destination.kind,
    ...adapters.map(({ broker }) => broker),
    [blackBox?.destination, ...adapters].some((each) => each?.cluster) && 'kafka-cluster',
    ...Object.keys(services),
  ];
}

async function validConfig(file?: string): Promise<{ config: Config; project: Project } | undefined> {
  if (file === undefined && configsIn('.').length === 0) return undefined;
  const { config, project } = await loadConfig(file);
  const plan = planRun(config, project, SUITES);
  const selects = `${project.configFile} selects ${plan.checks.length} checks`;
  print('ok', 'config', `${selects}. Only "run" starts their subjects.`);
  return { config: plan.config, project };
}

async function examine(name: string, describe: () => Promise<string>): Promise<void> {
  try {
    print('ok', name, await describe());
  } catch (error) {
    print('PROBLEM', name, errorMessage(error));
    process.exitCode = 2;
  }
}

function print(state: string, name: string, text: string): void {
  console.log(`${state.padEnd(8)} ${name.padEnd(9)} ${logText(text)}`);
}

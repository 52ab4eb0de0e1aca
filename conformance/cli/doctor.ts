import { Argument, type Command } from 'commander';
import { logText } from '../../reports/plain-text';
import { readCluster } from '../checks/topics/read-cluster';
import type { Config } from '../config/define-config';
import { configsIn, loadConfig } from '../config/load-config';
import { fenceInForce } from '../fence/fence';
import { planRun } from '../runner/plan';
import { SERVICES } from '../config/service-definitions';
import type { ServiceDefinition } from '../services/service';
import { ServicePool } from '../services/service-pool';
import { SUITES } from '../suites';
import { errorMessage } from '../support/error-message';
import type { Project } from '../support/project';

const SOURCES = { url: 'by URL', testcontainers: 'in a container', local: 'as a local process' };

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
        if (!(await examine(definition, new ServicePool(config?.services)))) process.exitCode = 2;
      }
      if (config?.topics && project && named.length === 0 && !(await examineTopics(config.topics, project)))
        process.exitCode = 2;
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

async function validConfig(
  file: string | undefined,
): Promise<{ config: Config; project: Project } | undefined> {
  if (file === undefined && configsIn('.').length === 0) return undefined;
  const { config, project } = await loadConfig(file);
  const plan = planRun(config, project, SUITES);
  print(
    'ok',
    'config',
    `${project.configFile} selects ${plan.checks.length} checks. Only "run" starts their subjects.`,
  );
  return { config: plan.config, project };
}

async function examine(definition: ServiceDefinition, pool: ServicePool): Promise<boolean> {
  try {
    const { source, version } = await pool.get(definition);
    print('ok', definition.name, `${SOURCES[source]}, version ${version}`);
    return true;
  } catch (error) {
    print('PROBLEM', definition.name, errorMessage(error));
    return false;
  } finally {
    await pool.stop();
  }
}

/** The team's own cluster is only read, as in a run. */
async function examineTopics(topics: NonNullable<Config['topics']>, project: Project): Promise<boolean> {
  try {
    const facts = [...(await readCluster(topics, project)).values()];
    const readable = facts.filter(({ settings }) => 'value' in settings).length;
    print(
      'ok',
      'topics',
      `the cluster answers, and shows the settings of ${readable} of ${facts.length} topics`,
    );
    return true;
  } catch (error) {
    print('PROBLEM', 'topics', errorMessage(error));
    return false;
  }
}

function print(state: string, name: string, text: string): void {
  console.log(`${state.padEnd(8)} ${name.padEnd(9)} ${logText(text)}`);
}

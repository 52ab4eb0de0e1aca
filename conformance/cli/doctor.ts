import { Argument, type Command } from 'commander';
import { logText } from '../../reports/plain-text';
import { configsIn, loadConfig } from '../config/load-config';
import { planRun } from '../runner/plan';
import { SERVICES } from '../services/definitions';
import type { ServiceDefinition } from '../services/service';
import { ServicePool, type ServiceSettings } from '../services/service-pool';
import { SUITES } from '../suites';
import { errorMessage } from '../support/error-message';

interface Wanted {
  services?: Record<string, ServiceSettings | undefined>;
  adapters?: { broker: unknown }[];
}

const SOURCES = { url: 'by URL', testcontainers: 'in a container', local: 'as a local process' };

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('start and stop each service, and show the fix for any that cannot start')
    .addArgument(
      new Argument('[services...]', 'by default postgres, kafka and those that the config names').choices(
        SERVICES.map(({ name }) => name),
      ),
    )
    .option('--config <file>', 'the config (default: the one here, if there is one)')
    .action(async (named: string[], flags: { config?: string }) => {
      const { services = {}, adapters = [] } = await validConfig(flags.config);
      const usual = ['postgres', 'kafka', ...Object.keys(services), ...adapters.map(({ broker }) => broker)];
      const chosen = SERVICES.filter(({ name }) => (named.length > 0 ? named : usual).includes(name));
      for (const definition of chosen) {
        if (!(await examine(definition, new ServicePool(services)))) process.exitCode = 2;
      }
    });
}

async function validConfig(file: string | undefined): Promise<Wanted> {
  if (file === undefined && configsIn('.').length === 0) return {};
  const { config, project } = await loadConfig(file);
  const plan = planRun(config, project, SUITES);
  print('ok', 'config', `${project.configFile} selects ${plan.checks.length} checks`);
  return plan.config;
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

function print(state: string, name: string, text: string): void {
  console.log(`${state.padEnd(8)} ${name.padEnd(9)} ${logText(text)}`);
}

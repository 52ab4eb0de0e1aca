import { randomBytes } from 'node:crypto';
import { credentialsOf, type Broker, type Credentials } from '../../brokers/broker';
import { borrowCluster } from '../../brokers/kafka/cluster/cluster-service';
import { LeftOut, Mismatch, NotRun, SetupError, type Observation } from '../../harness/check';
import { Scope } from '../../harness/scope';
import type { Session } from '../../harness/suite';
import type { Service, Services } from '../../services/service';
import { CleanUps, type Defer } from '../../support/clean-ups';
import { errorMessage } from '../../support/error-message';
import { aftermath } from './trial/aftermath';
import { audit } from './trial/audit';
import { scopeOf } from './trial/carries';
import type { Stage } from './trial/stage';
import type { AdapterCheck } from './trial/steps';
import { Trial } from './trial/trial';

/** Checks mostly wait on a fault, so more run at once than there may be cores: the more, the less a start costs. */
const affordable = (startMs: number): number => (startMs < 400 ? 8 : 4);

export function loginFor(broker: Broker, url: string): Credentials {
  const given = credentialsOf(url);
  return {
    username: given?.username || (broker.defaultLogin?.username ?? 'outbox'),
    password: given?.password ?? broker.defaultLogin?.password ?? `pw${randomBytes(10).toString('hex')}`,
  };
}

/** Whatever a check is about, its adapter must outlive it and work after it, and its destinations must add up. */
async function runCheck(stage: Stage, check: AdapterCheck, scope: Scope): Promise<Observation> {
  const trial = await Trial.begin(stage, scope);
  const judgeAll = async (): Promise<void> => scope.object(...(await trial.settleAccounts()).flatMap(audit));
  let observation;
  try {
    observation = await check.run(trial);
    await trial.demandSurvivors();
  } catch (error) {
    if (error instanceof Mismatch) {
      trial.demandReadableTraffic();
      // For the ledger only. The audit would repeat the finding, and no error of its own may hide that.
      await trial.settleAccounts().catch(() => undefined);
    } else {
      // A crash is a failure even where it kept a fault from striking.
      await trial.demandSurvivors();
      trial.demandReadableTraffic();
      if (error instanceof NotRun || error instanceof LeftOut) await judgeAll();
    }
    throw error;
  }
  trial.demandReadableTraffic();
  await aftermath(trial);
  await judgeAll();
  return observation ?? {};
}

async function brokerIdOf(stage: Stage): Promise<string> {
  const scope = new Scope();
  try {
    const trial = await Trial.begin(stage, scope);
    const adapter = await trial.adapter('patient').finally(() => trial.demandReadableTraffic());
    await trial.demandSurvivors();
    return adapter.process.brokerId;
  } finally {
    await scope.close();
  }
}

type Setting = Omit<Stage, 'client' | 'service'>;

async function stageOn(setting: Setting, service: Service, defer: Defer): Promise<Stage> {
  const client = await setting.broker.connect(service.url).catch((error: unknown) => {
    throw new SetupError(`The suite could not connect to ${service.name}: ${errorMessage(error)}`);
  });
  defer(() => client.close());
  return { ...setting, service, client };
}

async function clusterStage(setting: Setting, services: Services, defer: Defer): Promise<Stage> {
  const { service, cluster } = await borrowCluster(services, defer);
  return { ...(await stageOn(setting, service, defer)), cluster };
}

/** Starts the adapter once first, so that one that cannot start gives no verdict rather than thirty failures. */
export async function openSession(
  setting: Setting,
  service: Service,
  services: Services,
  concurrency?: number,
): Promise<Session<Trial>> {
  const cleanUps = new CleanUps();
  try {
    const stage = await stageOn(setting, service, cleanUps.defer);
    const begunAt = performance.now();
    const brokerId = await brokerIdOf(stage);
    const carries = scopeOf(stage.carries);
    return {
      details: {
        broker: service.name,
        brokerId,
        timeoutMs: String(stage.timeoutMs),
        ...(carries && { carries }),
      },
      concurrency: concurrency ?? affordable(performance.now() - begunAt),
      run: async (check: AdapterCheck, scope) =>
        runCheck(check.onCluster ? await clusterStage(setting, services, scope.defer) : stage, check, scope),
      close: () => cleanUps.run(),
    };
  } catch (error) {
    await cleanUps.run();
    throw error;
  }
}

import { randomBytes } from 'node:crypto';
import type { Harm } from '../../../reports/model';
import { credentialsOf, type Broker, type Credentials } from '../../brokers/broker';
import { borrowCluster } from '../../brokers/kafka/cluster/cluster-service';
import { withAftermath } from '../../harness/aftermath';
import { Mismatch, SetupError, type Observation } from '../../harness/check';
import { Scope } from '../../harness/scope';
import type { Session } from '../../harness/suite';
import type { Service, Services } from '../../services/service';
import { CleanUps, type Defer } from '../../support/clean-ups';
import { errorMessage } from '../../support/error-message';
import { scopeOf } from './trial/carries';
import type { Venue } from './trial/venue';
import { Route } from './trial/route';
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

const FIXES: Partial<Record<Harm, string>> = {
  invented: 'Store each message on its own topic, and nothing else there.',
  changed: 'Pass the value on as it is. If your seam takes only text, say so with `carries`.',
  reordered: 'Choose the partition from the key alone, and resolve a send only once it is stored.',
};

/** Whatever a check is about, its adapter must outlive it and work after it, and its destinations must add up. */
async function runCheck(venue: Venue, check: AdapterCheck, scope: Scope): Promise<Observation> {
  const trial = await Trial.begin(venue, scope);
  scope.log.terms.broker = venue.brokerLocation;
  scope.annotate = (finding) => ({ ...finding, fix: finding.fix ?? (finding.harm && FIXES[finding.harm]) });
  scope.subject = {
    heal: () => trial.heal(),
    drain: () => trial.recount(),
    async probe() {
      for (const adapter of trial.openAdapters) {
        const { topic } = await trial.anyOpenDestination();
        await new Route(trial, adapter, topic).demandRecovery("this check's faults");
      }
    },
  };
  return withAftermath(scope, async () => {
    try {
      const observation = await check.run(trial);
      await trial.demandSurvivors();
      return observation ?? {};
    } catch (error) {
      // A crash is a failure even where it kept a fault from striking.
      if (!(error instanceof Mismatch)) await trial.demandSurvivors();
      throw error;
    } finally {
      trial.demandReadableTraffic();
    }
  });
}

async function brokerIdOf(venue: Venue): Promise<string> {
  const scope = new Scope();
  try {
    const trial = await Trial.begin(venue, scope);
    const adapter = await trial.adapter('patient').finally(() => trial.demandReadableTraffic());
    await trial.demandSurvivors();
    return adapter.process.brokerId;
  } finally {
    await scope.close();
  }
}

type Setting = Omit<Venue, 'client' | 'service'>;

async function venueOn(setting: Setting, service: Service, defer: Defer): Promise<Venue> {
  const client = await setting.broker.connect(service.url).catch((error: unknown) => {
    throw new SetupError(`The suite could not connect to ${service.name}: ${errorMessage(error)}`);
  });
  defer(() => client.close());
  return { ...setting, service, client };
}

async function clusterVenue(setting: Setting, services: Services, defer: Defer): Promise<Venue> {
  const { service, cluster } = await borrowCluster(services, defer);
  return { ...(await venueOn(setting, service, defer)), cluster };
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
    const venue = await venueOn(setting, service, cleanUps.defer);
    const begunAt = performance.now();
    const brokerId = await brokerIdOf(venue);
    const details = { broker: service.name, brokerId, timeoutMs: String(venue.timeoutMs) };
    const carries = scopeOf(venue.carries);
    return {
      details: { ...details, ...(carries && { carries }) },
      concurrency: concurrency ?? affordable(performance.now() - begunAt),
      run: async (check: AdapterCheck, scope) =>
        runCheck(check.onCluster ? await clusterVenue(setting, services, scope.defer) : venue, check, scope),
      close: () => cleanUps.run(),
    };
  } catch (error) {
    await cleanUps.run();
    throw error;
  }
}

import { randomBytes } from 'node:crypto';
import { credentialsOf, type Broker, type Credentials } from '../../brokers/broker';
import { Mismatch, SetupError } from '../../harness/check';
import { Journal } from '../../harness/journal';
import type { Session } from '../../harness/suite';
import { errorMessage } from '../../support/error-message';
import type { Stage } from './trial/stage';
import { FaultMissed, type AdapterCheck } from './trial/steps';
import { Trial } from './trial/trial';

const FAULT_ATTEMPTS = 3;

export function loginFor(broker: Broker, url: string): Credentials {
  const given = credentialsOf(url);
  return {
    username: given?.username || (broker.defaultLogin?.username ?? 'outbox'),
    password: given?.password ?? broker.defaultLogin?.password ?? `pw${randomBytes(10).toString('hex')}`,
  };
}

async function inTrial<T>(
  stage: Stage,
  journal: Journal,
  work: (trial: Trial) => Promise<T> | T,
): Promise<T> {
  const trial = await Trial.begin(stage, journal);
  try {
    const result = await work(trial);
    await trial.demandSurvivors();
    trial.demandReadableTraffic();
    return result;
  } catch (error) {
    if (error instanceof Mismatch) trial.demandReadableTraffic();
    // A crash is a failure even where it kept a fault from firing.
    else await trial.demandSurvivors();
    throw error;
  } finally {
    await trial.end();
  }
}

async function runCheck(
  stage: Stage,
  check: AdapterCheck,
  journal: Journal,
): Promise<Awaited<ReturnType<AdapterCheck['run']>>> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await inTrial(stage, journal, (trial) => check.run(trial));
    } catch (error) {
      if (!(error instanceof FaultMissed) || attempt === FAULT_ATTEMPTS) throw error;
      journal.record('suite', 'action', 'the fault caught nothing; start again');
    }
  }
}

/** Starts the adapter once first, so that one that cannot start gives no verdict rather than thirty failures. */
export async function openSession(
  setting: Omit<Stage, 'client'>,
  concurrency: number,
): Promise<Session<Trial>> {
  const { broker, service } = setting;
  const client = await broker.connect(service.url).catch((error: unknown) => {
    throw new SetupError(`The suite could not connect to ${service.name}: ${errorMessage(error)}`);
  });
  const stage = { ...setting, client };
  try {
    const { brokerId } = await inTrial(
      stage,
      new Journal(),
      async (trial) => (await trial.adapter('patient')).process,
    );
    return {
      details: { broker: service.name, brokerId, timeoutMs: String(stage.timeoutMs) },
      concurrency,
      run: (check, journal) => runCheck(stage, check, journal),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw error;
  }
}

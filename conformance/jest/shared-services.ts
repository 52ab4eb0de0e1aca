import { refuseWindows } from '../support/platform';
import { KEEPER_VARIABLE, ServiceKeeper } from './service-keeper';

let keeper: ServiceKeeper | undefined;

/** For Jest's `globalSetup`. It starts no service: the first check that needs one does. */
export async function shareServices(): Promise<void> {
  refuseWindows();
  if (keeper) return;
  keeper = new ServiceKeeper();
  await keeper.start();
  process.env[KEEPER_VARIABLE] = keeper.socket;
}

/** For Jest's `globalTeardown`. */
export async function stopSharedServices(): Promise<void> {
  const stopping = keeper?.stop();
  keeper = undefined;
  Reflect.deleteProperty(process.env, KEEPER_VARIABLE);
  await stopping;
}

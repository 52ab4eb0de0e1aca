import { BROKEN_FREE_RUNNING } from '../../../fixtures/free-running/broken';
import { isSlowCheck, testCaught } from '../../../test-support/run-black-box';
import { share, stopSharedServices } from '../../../test-support/shared-services';
import { postgres } from '../../services/postgres';

beforeAll(() => share(postgres));
afterAll(stopSharedServices);

for (const [name, broken] of Object.entries(BROKEN_FREE_RUNNING))
  if (isSlowCheck(broken.check)) testCaught(name, broken, test.concurrent);

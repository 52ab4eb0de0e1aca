import { BROKEN_FREE_RUNNING } from '../../../fixtures/free-running/broken';
import { isSlowCheck, testCaught } from '../../../test-support/run-black-box';
import { shareServices } from '../../../test-support/shared-services';
import { postgres } from '../../services/postgres';

shareServices(postgres);

for (const [name, broken] of Object.entries(BROKEN_FREE_RUNNING))
  if (isSlowCheck(broken.check)) testCaught(name, broken, test.concurrent);

import { SLOW_RELAY_CHECKS, testCorrectRelays } from '../../../test-support/correct-relays';

testCorrectRelays(SLOW_RELAY_CHECKS);

import { testCorrectRelays } from '../../../test-support/correct-relays';
import { RELAY_CHECKS } from './catalogue';

testCorrectRelays(RELAY_CHECKS.filter(({ level }) => level === 'hardening').map(({ id }) => id));

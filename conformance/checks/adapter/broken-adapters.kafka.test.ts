import { testCatches } from '../../../test-support/adapter-runs';

testCatches('kafka');

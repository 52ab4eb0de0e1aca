import { postgres } from '../conformance/services/postgres';
import { share } from './shared-services';

export default async function startPostgres() {
  await share(postgres);
  // Most of the suite needs PostgreSQL, so a run without it is never a pass.
  if (process.env.OUTBOX_TEST_MISSING_postgres) throw new Error(process.env.OUTBOX_TEST_MISSING_postgres);
}

import { createDatabase, postgres } from '../../conformance/services/postgres';
import { ServicePool } from '../../conformance/services/service-pool';

export async function withPostgres<T>(use: (serverUrl: string) => Promise<T>): Promise<T> {
  const services = new ServicePool();
  try {
    return await use((await services.get(postgres)).url);
  } finally {
    await services.stop();
  }
}

export async function withDatabase<T>(serverUrl: string, use: (url: string) => Promise<T>): Promise<T> {
  const database = await createDatabase(serverUrl);
  try {
    return await use(database.url);
  } finally {
    await database.drop();
  }
}

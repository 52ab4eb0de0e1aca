import { kafka } from './kafka-service';
import { ServicePool } from '../../services/service-pool';

test('a broker given by URL outlives the pool', async () => {
  const pool = new ServicePool();
  const { url, source } = await pool.get(kafka);
  await pool.stop();

  expect(source).toBe('url');
  await expect(kafka.probe(url)).resolves.toBeDefined();
});

// Starts the service named in the first argument, prints its URL, and ends as its standard input says.
const { kafka } = require('../dist/conformance/brokers/kafka/kafka-service');
const { createDatabase, postgres } = require('../dist/conformance/services/postgres');
const { ServicePool } = require('../dist/conformance/services/service-pool');

async function hold(name) {
  const pool = new ServicePool();
  const service = await pool.get({ kafka, postgres }[name]);
  const database = name === 'postgres' ? await createDatabase(service.url) : undefined;
  console.log(JSON.stringify({ ...service, database }));
  process.stdin.once('data', async (ending) => {
    process.stdin.destroy();
    if (String(ending) === 'crash') throw new Error('a crash');
    await database?.drop();
    await pool.stop();
  });
}

void hold(process.argv[2]);

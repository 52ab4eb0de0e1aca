import type { Broker } from '../broker';
import { RABBITMQ_PORT, rabbitmqService } from './rabbitmq-service';

const connect = async (url: string) => (await import('./rabbitmq-client')).RabbitmqClient.connect(url);

export const rabbitmqBroker: Broker = {
  defaultPort: RABBITMQ_PORT,
  packages: ['amqplib'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  defaultLogin: { username: 'guest', password: 'guest' },
  connect,
  service: rabbitmqService(async (url) => {
    const client = await connect(url);
    await client.close();
    return client.version;
  }),
};

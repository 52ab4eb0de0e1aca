import { kafkaContainer } from './kafka-service';

const DIGEST = `sha256:${'ab'.repeat(32)}`;

test.each([
  `confluentinc/cp-kafka@${DIGEST}`,
  `mirror.example:5000/cp-kafka:8.1.0@${DIGEST}`,
  'confluentinc/cp-kafka:latest',
  'confluentinc/cp-kafka:7.9.1',
])('%s is the image that is pulled and started', async (image) => {
  const { imageName, createOpts } = await kafkaContainer(image);
  expect([imageName.string, createOpts.Image]).toEqual([image, image]);
});

test('a release that is too old is still refused', async () => {
  await expect(kafkaContainer('confluentinc/cp-kafka:6.2.0')).rejects.toThrow('7.0.0 or above');
});

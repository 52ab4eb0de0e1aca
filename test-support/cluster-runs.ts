import { kafkaCluster } from '../conformance/brokers/kafka/cluster/cluster-service';
import { ServicePool } from '../conformance/services/service-pool';

/** Lends one cluster to every run of this test file, since a start costs four JVMs. */
export function shareOneCluster() {
  const keeper = new ServicePool();
  const { get } = ServicePool.prototype;
  beforeAll(() => {
    jest.spyOn(ServicePool.prototype, 'get').mockImplementation(function (definition) {
      return get.call(definition === kafkaCluster ? keeper : this, definition);
    });
  });
  afterAll(() => keeper.stop());
}

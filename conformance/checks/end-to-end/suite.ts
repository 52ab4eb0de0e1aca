import { adapterOptions } from '../../driver/adapter/adapter-process';
import { DRIVER_CONFIG_PROPERTIES, workerOptions, type DriverConfig } from '../../driver/driver-config';
import type { Suite } from '../../harness/suite';
import { relaySuite, type RelayAloneConfig } from '../relay/relay-suite';
import { END_TO_END_CHECKS } from './checks';
import { endToEndSubject } from './subject';

export interface RelayConfig extends RelayAloneConfig {
  /** A Kafka adapter. With one, the relay's sends also go to a real broker and are read back. */
  endToEnd?: DriverConfig;
}

/** The relay suite, with the end-to-end checks that its config can add. */
export const relayAndEndToEndSuite: Suite<RelayConfig> = {
  ...relaySuite,
  configSchema: {
    ...relaySuite.configSchema,
    properties: {
      ...(relaySuite.configSchema.properties as object),
      endToEnd: { type: 'object', additionalProperties: false, properties: DRIVER_CONFIG_PROPERTIES },
    },
  },
  catalogue: [...relaySuite.catalogue, ...END_TO_END_CHECKS],
  subjects(config, project) {
    const alone = relaySuite.subjects(config, project);
    if (!config.endToEnd) return alone;
    const adapter = adapterOptions(config.endToEnd, project, 'relay.endToEnd');
    return [...alone, endToEndSubject(workerOptions(config, project, 'relay'), adapter)];
  },
};

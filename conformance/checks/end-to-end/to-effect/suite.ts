import { workerOptions, type DriverConfig } from '../../../driver/driver-config';
import type { Subject, Suite } from '../../../harness/suite';
import type { BlackBoxConfig } from '../../black-box/config/black-box-config';
import { settingsOf as blackBoxSettings } from '../../black-box/config/settings';
import type { ConsumerConfig } from '../../consumer/config';
import { settingsOf } from '../../consumer/settings';
import { consumerSuite } from '../../consumer/suite';
import { blackBoxToEffect, blackBoxToEffectSubject } from './from-black-box';
import { relayToEffect, relayToEffectSubject } from './from-relay';

/** The consumer suite, with a run from append to effect for each kind of relay that the config also names. */
export const consumerAndEndToEndSuite: Suite<ConsumerConfig> = {
  ...consumerSuite,
  catalogue: [...consumerSuite.catalogue, relayToEffect, blackBoxToEffect],
  subjects(config, project, whole = {}) {
    const { relay, blackBox } = whole as { relay?: DriverConfig; blackBox?: BlackBoxConfig };
    const settings = settingsOf(config, project);
    const subjects: Subject[] = consumerSuite.subjects(config, project);
    if (relay) subjects.push(relayToEffectSubject(workerOptions(relay, project, 'relay'), settings));
    if (blackBox) subjects.push(blackBoxToEffectSubject(blackBoxSettings(blackBox, project), settings));
    return subjects;
  },
};

import { shareServices } from './shared-services';

export = shareServices;

import { shareServices } from './service-keeper';

export = shareServices;

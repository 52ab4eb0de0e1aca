import { stopSharedServices } from './service-keeper';

export = stopSharedServices;

import { stopSharedServices } from './shared-services';

export = stopSharedServices;

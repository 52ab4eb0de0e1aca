export type * from '../reports/model';
export { loadConfig } from './config/load-config';
export { runConformance, type RunOptions } from './runner/run-conformance';

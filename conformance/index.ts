export type * from '../reports/model';
export type { RunListener } from '../reports/run-listener';
export { writeReports } from '../reports/write-reports';
export type * from './checks/adapter/process/adapter-contract';
export { defineConfig, type Config } from './config/define-config';
export { loadConfig } from './config/load-config';
export type * from './driver/relay-protocol';
export type { Baseline } from './runner/baseline';
export { runConformance, type RunOptions } from './runner/run-conformance';

export type * from './relay-protocol';
export { serveDriver, type CallSuite } from './serve-driver';

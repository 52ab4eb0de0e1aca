export { cached } from './cache';
export { condaPrograms } from './conda';
export { findProgram } from './find-program';
export { acceptsConnections, freePort } from './ports';
export { runProgram } from './run-program';
export { startLocalServer, type LocalServer, type ServerPlan } from './server';
export { TemporaryDirectory } from './temporary-directory';
export { unprivilegedUser } from './unprivileged-user';

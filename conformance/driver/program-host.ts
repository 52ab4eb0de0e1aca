// Runs a module that is a whole program, so that one in TypeScript needs no build.
import { loadModule } from '../support/load-module';

loadModule(process.argv[2] ?? '').catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});

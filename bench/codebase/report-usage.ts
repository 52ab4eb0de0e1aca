import { writeSync } from 'node:fs';

// Preloaded into each measured process, which hands its own usage to the benchmark on a pipe.
process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));

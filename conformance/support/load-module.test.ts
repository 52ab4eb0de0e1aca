import { execFileSync } from 'node:child_process';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from './package-file';

const PRINT = 'require(process.argv[1]).loadModule(process.argv[2]).then(JSON.stringify).then(console.log)';
const COMPILED = 'Object.defineProperty(exports, "__esModule", { value: true });';

// In a process of its own, since Jest replaces Node's loader.
test.each([
  ['plain.cjs', 'module.exports = { a: 1 };'],
  ['compiled.js', `${COMPILED} exports.default = { a: 1 };`],
  ['compiled-without-default.js', `${COMPILED} exports.a = 1;`],
  ['native.mjs', 'export default { a: 1 };'],
  ['untyped-module.js', 'const a = await 1; export default { a };'],
  ['needs-a-compiler.cjs', 'module.exports = require("./typed.ts").default;'],
  ['source.ts', 'export default { a: 1 as number };'],
])('loads what %s exports', (name, source) => {
  const file = `${scratchProject({ [name]: source, 'typed.ts': 'export default { a: 1 as number };' })}/${name}`;
  const loader = packageFile('dist/conformance/support/load-module.js');
  expect(execFileSync(process.execPath, ['-e', PRINT, loader, file], { encoding: 'utf8' })).toBe('{"a":1}\n');
});

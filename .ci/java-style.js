// Holds Java files to google-java-format and Checkstyle. Needs a build.
// Usage: node .ci/java-style.js [--write] [FILE...], where no FILE means all that git does not ignore.
const { execFileSync, spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { findJava, mavenClasspath } = require('../dist/conformance/services/maven');

const FORMATTER = 'com.google.googlejavaformat:google-java-format:1.28.0';
const LINTER = 'com.puppycrawl.tools:checkstyle:10.26.1';
const COMPILER_INTERNALS = ['api', 'code', 'file', 'parser', 'tree', 'util'].map(
  (name) => `--add-exports=jdk.compiler/com.sun.tools.javac.${name}=ALL-UNNAMED`,
);

function allJavaFiles() {
  const listed = execFileSync('git', [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '*.java',
  ]);
  return String(listed).split('\0').filter(existsSync);
}

async function passes(tool, args) {
  const launch = ['-XX:TieredStopAtLevel=1', '-cp', await mavenClasspath([tool])];
  return spawnSync(await findJava(), [...launch, ...args], { stdio: 'inherit' }).status === 0;
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { write: { type: 'boolean' } },
    allowPositionals: true,
  });
  const files = positionals.length > 0 ? positionals : allJavaFiles();
  const mode = values.write ? ['--replace'] : ['--dry-run', '--set-exit-if-changed'];
  const format = [...COMPILER_INTERNALS, 'com.google.googlejavaformat.java.Main', ...mode, ...files];
  const formatted = await passes(FORMATTER, format);
  if (!formatted && !values.write) console.error('Format the files above with: npm run format:java');
  const rules = path.join(__dirname, 'checkstyle.xml');
  const clean = await passes(LINTER, ['com.puppycrawl.tools.checkstyle.Main', '-c', rules, ...files]);
  process.exitCode = formatted && clean ? 0 : 1;
}

void main();

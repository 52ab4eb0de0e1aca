import path from 'node:path';
import { inspectJava } from '../conformance/checks/architecture/java/inspection';
import { condaPrograms } from '../conformance/services/local';
import { gradle, layOut, type Build, type Declared } from '../fixtures/codebases/java/builds';
import { compile } from '../fixtures/codebases/java/fork';
import { scratchProject } from './scratch-project';

const ID = 'architecture/core-manifest';
let compiled: string | undefined;

/** Judges the manifest of a multi-module build that declares these dependencies, with the real tool. */
export async function judgeBuild(build: Build, declared: Declared, more = {}) {
  if (!compiled)
    compile((compiled = scratchProject()), [{ files: { 'domain/Order': 'public record Order() {}' } }]);
  // Last, so that the JDK which comes with it does not replace the machine's, and its certificates.
  if (build === gradle) process.env.PATH = `${process.env.PATH}:${await condaPrograms('gradle=9')}`;
  const directory = scratchProject();
  layOut(directory, path.join(compiled, 'classes/fork0'), build, declared);
  const config = { classes: [`*/${build.classes}`], core: ['fork0.core..', 'fork0.domain..'], ...more };
  return (await inspectJava(config, directory, [ID])).judge(ID);
}

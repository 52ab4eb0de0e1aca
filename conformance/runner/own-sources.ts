import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Finding } from '../../reports/model';
import { packageFile } from '../support/package-file';
import { jvmSourcesIn, type Frame } from '../support/stack-frames';

const ROOT_MARKS = ['.git', 'settings.gradle', 'settings.gradle.kts'];
const INSTALLED = ['node_modules', 'site-packages', 'dist-packages'];
/** The suite's own code that runs inside a driver. */
const OURS = [packageFile('dist', 'conformance'), packageFile('java'), packageFile('python')];

const isInside = (folder: string, file: string): boolean => !path.relative(folder, file).startsWith('..');

/** A config may lie in one module of a build, whose other modules are the user's code too. */
function rootOf(directory: string): string {
  for (let folder = directory; folder !== path.dirname(folder); folder = path.dirname(folder))
    if (ROOT_MARKS.some((mark) => existsSync(path.join(folder, mark)))) return folder;
  return directory;
}

/** Tells the user's own code from libraries, and finds the file of a frame. */
export class OwnSources {
  private readonly directory: string;
  private readonly root: string;
  private jvmFiles?: string[];

  constructor(directory: string) {
    this.directory = realpathSync(directory);
    this.root = rootOf(this.directory);
  }

  locate({ file, onJvm, line, column }: Frame): Finding['location'] {
    const candidates = onJvm ? this.onJvm(file) : [path.resolve(this.directory, file)];
    const own = candidates.filter((each) => this.isOwn(each));
    const found = own.find((each) => isInside(this.directory, each)) ?? own[0];
    return found === undefined ? undefined : { file: path.relative(this.directory, found), line, column };
  }

  private isOwn(file: string): boolean {
    const folders = path.relative(this.root, file).split(path.sep);
    return (
      isInside(this.root, file) &&
      !folders.some((folder) => INSTALLED.includes(folder)) &&
      !OURS.some((ours) => isInside(ours, file)) &&
      existsSync(file)
    );
  }

  private onJvm(ending: string): string[] {
    return (this.jvmFiles ??= jvmSourcesIn(this.root)).filter((file) => file.endsWith(`/${ending}`));
  }
}

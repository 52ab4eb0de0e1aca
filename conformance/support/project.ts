export interface Project {
  /** The config's folder: paths are relative to it, and commands run in it. */
  readonly directory: string;
  readonly configFile: string;
}

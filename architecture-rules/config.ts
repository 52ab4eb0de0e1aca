/** Globs and paths are relative to the config's folder. A glob that starts with `!` excludes. */
export interface ArchitectureConfig {
  /**
   * Folders of compiled classes. It selects the Java rules, for which the other keys hold package patterns,
   * such as `com.acme.core..`, and class names.
   */
  classes?: string[];
  /** `tsconfig.json` by default. Its references are followed. */
  tsconfig?: string;
  core: string[];
  compositionRoot?: string[];
  /** A type name, or `path/to/file.ts#Name` where several types share the name. */
  reportType?: string;
  reportPort?: string;
  /** By default, the production code outside the core and the composition root, entry points aside. */
  adapters?: string[];
  /** Replaces the default test globs. */
  tests?: string[];
  /** Tests of the core that lie outside its globs, its package and any folder that mirrors it. */
  coreTests?: string[];
  /** Packages and Node built-ins that the core's production code may import. */
  allowedImports?: string[];
  /** Added to the default frameworks, loggers and metrics libraries. */
  bannedLibraries?: string[];
  /** Added to the default lint and build tools, whose own dependencies are not judged. */
  buildTools?: string[];
  /** Added to the default broker SDKs. */
  brokerSdks?: string[];
  /** More layers, by name. The first that matches a file outside the core holds it. */
  layers?: Record<string, string[]>;
  /** For a layer, the layers that it may import. Replaces that layer's default. */
  edges?: Record<string, string[]>;
  /** Files outside the core whose exported types are ports. */
  ports?: string[];
  /** Files whose types no port or public return type may hold. */
  internalTypes?: string[];
  failClosedPublisher?: string;
  failOpenLogger?: string;
}

/** The config does not fit the codebase, so no rule can give a verdict. */
export class ArchitectureConfigError extends Error {
  override readonly name = 'ArchitectureConfigError';
}

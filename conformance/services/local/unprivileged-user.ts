export interface User {
  readonly uid?: number;
  readonly gid?: number;
}

const NOBODY = 65534;

/** For servers that refuse to run as root: `nobody` under root, and otherwise no change of user. */
export function unprivilegedUser(): User {
  return process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
}

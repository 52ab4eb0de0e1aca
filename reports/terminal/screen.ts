import picocolors from 'picocolors';
import type { Status } from '../model';

export interface Screen {
  write(text: string): unknown;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

/** Whether a line may be drawn again. CI systems often lend a terminal and then keep every byte. */
export function isLive(screen: Screen, env: NodeJS.ProcessEnv): boolean {
  return screen.isTTY === true && !env.CI && env.TERM !== 'dumb';
}

export type Palette = Record<Status | 'dim' | 'bold', (text: string) => string>;

export function paletteFor(screen: Screen, env: NodeJS.ProcessEnv): Palette {
  const wanted = env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : isLive(screen, env);
  const { red, green, yellow, magenta, cyan, dim, bold } = picocolors.createColors(wanted && !env.NO_COLOR);
  return {
    passed: green,
    failed: red,
    drifted: magenta,
    warned: yellow,
    waived: cyan,
    'not-run': yellow,
    dim,
    bold,
  };
}
